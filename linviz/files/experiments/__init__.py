"""Saved work: `.linviz` files, and the drafts that are saved automatically."""
