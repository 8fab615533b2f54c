"""Figures for slides and reports: the whole content of a pane, laid out afresh at any size."""
