"""Images with their labels, their split and their features."""
