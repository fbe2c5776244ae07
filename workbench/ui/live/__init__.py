"""The live view of a job: counters, controls, pictures, tables and downloads."""

from workbench.ui.live.job_view import show_job

__all__ = ["show_job"]
