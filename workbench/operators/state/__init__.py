"""What operators keep: keys mapped to slots, columns indexed by slot, and slots ordered by time."""
