"""Each verdict has a sign as well as a colour."""

VERDICT_MARKS = {
    "right": ("✓", "good"),
    "unstable": ("⚠", "bad"),
    "unfinished": ("…", "muted"),
    "wrong": ("✗", "bad"),
    "error": ("✗", "bad"),
}
