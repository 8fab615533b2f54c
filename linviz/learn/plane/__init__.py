"""The classifiers on points in the plane, where all that they do can be seen."""
