"""Sources and sinks, each with its declared options."""
