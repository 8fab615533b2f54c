"""The fixed choices of the lecture, with their titles."""

METRICS = {"l1": "L1", "l2": "L2"}
MAX_K = 100
PREPROCESSINGS = {
    "standardize": "Centre and standardize",
    "mean": "Subtract the mean image",
    "range": "Scale to [−1, 1]",
    "none": "None (0 to 255)",
}
