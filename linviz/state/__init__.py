"""What the user has open and selected, and the threads that work on it. QtCore only."""
