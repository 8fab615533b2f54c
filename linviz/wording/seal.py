"""What the looks at the test set mean for its score."""

from linviz.learn.evaluate.scoreboard import Scoreboard


def account_of_looks(board: Scoreboard) -> tuple[str, bool]:
    """The sentence, and whether it is a warning."""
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
