"""The window. Panes read the state, call its methods and redraw on its signals."""
