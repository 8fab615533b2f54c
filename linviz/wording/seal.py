"""What the looks at the test set mean for its score."""

from linviz.learn.evaluate.scoreboard import Exposure, Scoreboard


def exposure_warning(exposure: Exposure) -> str:
    effects = []
    if exposure.released:
        effects.append(
            f"{exposure.released:,} of the {exposure.old_size:,} test images would become "
            "training or validation images"
        )
    if exposure.known:
        effects.append(
            f"{exposure.known:,} of the {exposure.new_size:,} new test images have already been "
            "shown or trained on"
        )
    return f"With that split, {', and '.join(effects)}. It counts as a look at the test set."


def account_of_looks(board: Scoreboard, seen: int = 0, size: int = 0) -> tuple[str, bool]:
    """The sentence, and whether it is a warning. `seen` of the `size` test images are known."""
    if seen:
        looks = "1 look" if board.looks == 1 else f"{board.looks} looks"
        return (
            f"{seen:,} of the {size:,} test images were shown or trained on under an earlier "
            f"split, so test scores will be optimistic. {looks} at the test set."
        ), True
    if not board.looks:
        return "The test set is untouched. Choose on validation, then score it once.", False
    count = "1 look" if board.looks == 1 else f"{board.looks} looks"
    opening = f"{count} at the test set"
    if board.spoiled:
        return (
            f"{opening}, and settings were chosen after the first. What you saw may have "
            "steered them, so the later test scores are no longer an honest estimate."
        ), True
    if board.choices_after_look:
        return (
            f"{opening}, and you have gone on choosing since. Test scores from now on "
            "will be optimistic: what you saw can steer those choices."
        ), True
    if board.tested > 1:
        return (
            f"{opening}. Each score is honest by itself, but picking the best of them "
            "would turn the test set into a second validation set."
        ), False
    return f"{opening}, and no choice since: the estimate is honest.", False
