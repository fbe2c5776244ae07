"""What a query means: table specs, windows, typed expressions and immutable nodes."""
