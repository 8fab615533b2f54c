"""The maths of linviz: NumPy only, with no Qt and no file or network access."""
