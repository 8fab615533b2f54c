"""Scripts and helpers for building linviz. None of them is part of the app."""
