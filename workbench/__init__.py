"""A workbench for Flink SQL: Flink's answers, at once, with a picture of why."""
