"""Scripts and modules for building linviz. None of them is part of the app."""
