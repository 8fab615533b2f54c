"""Arrays as pictures, curves and contours, without Qt."""
