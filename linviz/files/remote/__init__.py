"""The standard data sets, and their download."""
