"""Each verdict has a sign, as well as a colour for its text and one for its ground."""

VERDICT_MARKS = {
    "right": ("✓", "good", "good_tint"),
    "unstable": ("⚠", "bad", "bad_tint"),
    "unfinished": ("○", "muted", "well"),
    "wrong": ("✗", "bad", "bad_tint"),
    "error": ("✗", "bad", "bad_tint"),
}
