"""What has changed in a data set since an experiment last saw it."""

from collections.abc import Mapping


def changes_in_words(
    name: str, counts: Mapping[str, int] | None, renamed: Mapping[str, str], has_runs: bool
) -> str:
    """`counts` gives a number of images for each thing that happened to them, if that is known."""
    if counts is None:
        return (
            f"{name} has changed since this work was saved. The runs are kept, and marked "
            "“earlier images”. The split had to be made anew."
        )
    parts = [f"{n:,} image{'s' * (n != 1)} {what}" for what, n in counts.items() if n]
    marked = " Runs from before are marked “earlier images”." * (has_runs and bool(parts))
    parts += [f"the class “{old}” renamed “{new}”" for old, new in renamed.items()]
    return f"{name} has changed: {', '.join(parts)}. Your work and the split are kept.{marked}"
