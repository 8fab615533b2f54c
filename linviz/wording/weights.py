"""What linviz says about weights that were trained elsewhere."""

import math

from linviz.learn.runs.imported import WeightsReading
from linviz.learn.runs.inputs import INPUTS
from linviz.learn.runs.run import Run

_OWN = {"own": "The file's own statistics", "own-unit": "Divide by 255, then the file's statistics"}
_PLANES = ", one colour plane after another"
"""Stored notes have these words, and `was_channels_first` looks for them."""


def preprocessing_title(reading: WeightsReading) -> str:
    return _OWN.get(reading.preprocessing) or INPUTS[reading.preprocessing].title


def loss_text(loss: float) -> str:
    return f"{loss:.3f}" if loss < 100 else f"{loss:,.0f}" if loss < 1e6 else f"{loss:.2e}"


def how_read(name: str, reading: WeightsReading, chosen: bool = False) -> str:
    how = f"“{preprocessing_title(reading)}”{_PLANES * reading.channels_first}"
    if chosen or reading.from_file:
        return f"{name} is read with {how}."
    why = "as in the course" if reading.verdict == "useless" else "the most plausible"
    return f"{name} names no preprocessing, and is read with {how} ({why})."


def warning(reading: WeightsReading) -> str:
    """What is wrong with the weights under this reading, if anything."""
    right, chance = f"{reading.accuracy:.1%} of training images", f"{reading.chance:.1%}"
    well = reading.negated_accuracy > min(1.5 * reading.chance, 0.6)
    negated = f"−W does {'well' if well else 'better'}, with {reading.negated_accuracy:.1%}"
    if reading.verdict == "useless":
        where = "" if reading.from_file else " under any reading"
        return (
            f"These weights are no better than chance{where}: they get {right} right, which "
            "random weights can match. Were they trained, and on these images, with the classes in "
            "this order?"
        )
    if reading.verdict != "reversed":
        return ""
    advice = "Check the sign of the gradient and of the update: W -= learning_rate * dW."
    if not (well or reading.climbing):
        advice += " Classes in another order also look like this."
    if reading.accuracy < min(0.9 * reading.chance, reading.negated_accuracy):
        return (
            f"These weights are below chance: they get {right} right, where guessing gets "
            f"{chance}. {negated}. {advice}"
        )
    if reading.climbing:
        also = f" {negated}." if reading.negated_accuracy > 1.3 * reading.chance else ""
        return (
            f"These weights have climbed the loss, to {loss_text(reading.loss)}: they get {right} "
            f"right, where guessing gets {chance}.{also} {advice}"
        )
    return f"Under their most plausible reading, −W does better than these weights. {advice}"


def run_note(
    name: str, reading: WeightsReading, unused: tuple[str, ...] = (), chosen: bool = False
) -> str:
    left_out = f"Not used: {', '.join(n[:40] for n in unused[:6])}." if unused else ""
    return " ".join(filter(None, [warning(reading), how_read(name, reading, chosen), left_out]))


def was_channels_first(run: Run) -> bool:
    return _PLANES in run.note


def has_warning(run: Run) -> bool:
    return run.note.startswith(("These weights ", "Under their"))


def run_figures(run: Run) -> str:
    """An imported run's accuracy and loss, on validation images if there are any."""
    last = run.history.timeline[-1]
    if (found := last.evaluation) is None:
        return ""
    if math.isnan(found.validation_accuracy):
        part, accuracy, loss = "Training", found.train_accuracy, last.batch_loss
    else:
        part, accuracy, loss = "Validation", found.validation_accuracy, found.validation_loss
    return f"{part} accuracy {accuracy:.1%}, softmax loss {loss_text(loss)}."
