"""The panes that stay at the sides while the workspace changes."""
