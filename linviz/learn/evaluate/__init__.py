"""How good a classifier is, and how its settings are chosen."""
