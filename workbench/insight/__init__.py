"""What the workbench works out from data: a table for a file, and a watermark delay for a table."""

from workbench.insight.inference import Inference, infer_table, split_names

__all__ = ["Inference", "infer_table", "split_names"]
