"""The panes, with a folder for each workspace."""
