"""Operators take batches and give batches. None does I/O, starts a thread or reads a clock."""
