"""What a user keeps: tables, notebooks and uploaded data, as plain files in one folder."""

from workbench.workspace.folder import Workspace, default_root

__all__ = ["Workspace", "default_root"]
