"""Each command gives its JSON fields and its readable text."""

import os
from argparse import Namespace
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from linviz import headless, headless_survey
from linviz.cli.interface import interface
from linviz.cli.interrupts import exit_on_interrupt
from linviz.cli.predict import predict
from linviz.cli.review import review
from linviz.cli.streams import tell
from linviz.files.experiments.archive import load_experiment, save_experiment
from linviz.files.experiments.experiment import SUFFIX
from linviz.files.exports import write_dataset, write_points
from linviz.files.library import Location, open_dataset
from linviz.files.remote.catalogue import BUNDLED
from linviz.files.safety import check_target
from linviz.learn.base.errors import LinvizError
from linviz.learn.base.work import Report
from linviz.learn.data.dataset import PARTS
from linviz.learn.data.problem import Problem
from linviz.learn.data.split import SplitSettings
from linviz.learn.evaluate.predictions import Knn, final_state, held_out_score
from linviz.learn.evaluate.scoring import Score
from linviz.learn.evaluate.validation import check_knn
from linviz.learn.registry.choices import METRICS
from linviz.learn.runs.imported import WeightsReading
from linviz.learn.runs.inputs import CHANNEL_ORDERS
from linviz.learn.runs.settings import Settings, course_recipe
from linviz.wording.runs import first_loss_check
from linviz.wording.seal import account_of_looks
from linviz.wording.survey import audit_text, share_kept
from linviz.wording.weights import loss_text

Output = tuple[dict[str, Any], str]


def _load(options: Namespace, report: Report) -> headless.Loaded:
    split = SplitSettings(options.train, options.val, options.test, options.seed, options.ordered)
    data = headless.load(
        options.data,
        options.size,
        split,
        headless.features_named(options.features, options.detail),
        report,
        options.labels,
        options.label_column,
    )
    for doubt in data.problem.dataset.reading.doubts:
        tell(doubt.text)
    skipped = data.problem.dataset.skipped
    if skipped and options.command != "info":
        tell(f"skipped {len(skipped):,} file(s); 'linviz info' lists them.")
    return data


def _target(name: str, suffix: str) -> Path:
    """The path to write to. It is checked first, so that a bad one does not waste a long run."""
    path = Path(os.path.expanduser(name))
    check_target(path, None)
    if path.suffix.lower() != suffix:
        raise LinvizError(f"The name {path} must end in {suffix}, or linviz cannot open it again.")
    return path


def _scored(found: Score, on: str) -> Output:
    low, high = found.interval
    return (
        {"correct": found.correct, "total": found.total, "accuracy": found.accuracy, "on": on},
        f"{on} accuracy {found.accuracy:.2%} ({found.correct:,} of {found.total:,}; "
        f"95% interval {low:.1%} to {high:.1%})",
    )


def _describe(problem: Problem) -> Output:
    dataset, split = problem.dataset, problem.split
    counts = {part: len(split.part(part)) for part in PARTS}
    fields = {
        "shape": list(dataset.shape),
        "classes": list(dataset.classes),
        "counts": counts,
        "reading": dataset.reading.sentence,
        "skipped": [asdict(skipped) for skipped in dataset.skipped],
    }
    height, width, channels = dataset.shape
    by_class = zip(
        *(dataset.counts(split.part(part)) for part in PARTS), dataset.classes, strict=True
    )
    row = "{:>9,} {:>11,} {:>9,}  {}".format
    lines = [
        f"{dataset.name}: {len(dataset):,} {'grey' if channels == 1 else 'colour'} images, "
        f"{height} high and {width} wide, in {len(dataset.classes)} class"
        + ("es" if len(dataset.classes) > 1 else ""),
        dataset.reading.sentence,
        "    train  validation      test",
        *(row(*cells) for cells in by_class),
        row(*counts.values(), "in all"),
        *(f"Skipped {skipped.path}: {skipped.reason}" for skipped in dataset.skipped),
    ]
    return fields, "\n".join(lines)


def _describe_experiment(path: Path) -> Output:
    experiment = load_experiment(path)
    runs = [
        {
            "name": run.name,
            "steps": run.history.latest.step if run.history.latest else 0,
            "outcome": run.outcome or "unfinished",
        }
        for run in experiment.runs.values()
    ]
    count = "1 run" if len(runs) == 1 else f"{len(runs):,} runs"
    lines = [f"{path.name}: an experiment on {experiment.data.name}, with {count}"]
    if runs:
        lines.append("    steps  outcome     name")
    lines += ["{steps:>9,}  {outcome:<10}  {name}".format(**run) for run in runs]
    lines.append(account_of_looks(experiment.scoreboard)[0])
    scenes = [scene.words.title for scene in experiment.scenes]
    lines += [f"Scene {number}: {title}" for number, title in enumerate(scenes, 1)]
    return {"runs": runs, "scenes": scenes}, "\n".join(lines)


def info(options: Namespace, report: Report) -> Output:
    path = Path(os.path.expanduser(options.data))
    if path.suffix.lower() == SUFFIX and os.path.isfile(path):
        return _describe_experiment(path)
    return _describe(_load(options, report).problem)


def knn(options: Namespace, report: Report) -> Output:
    check_knn([options.k], options.metric)
    data = _load(options, report)
    found = held_out_score(Knn(options.k, options.metric), data.problem, options.on, report)
    fields, text = _scored(found, options.on)
    k, among = options.k, len(data.problem.split.train)
    short = f" (all {among} training images vote)" if among < k else ""
    text = f"kNN, {METRICS[options.metric]}, k = {k}{short}: {text}"
    return {**fields, "k": k, "metric": options.metric}, text


def train(options: Namespace, report: Report) -> Output:
    chosen = asdict(course_recipe(options.loss) if options.preset else Settings())
    if options.epochs is not None:
        chosen["steps"] = None
    chosen |= {name: v for name, v in vars(options).items() if name in chosen and v is not None}
    settings = Settings(**chosen)
    if options.hidden is not None and not settings.model_kind.has_hidden_units:
        raise LinvizError("A linear classifier has no hidden units. Add --model network.")
    if options.preset and settings.model != "linear":
        raise LinvizError("The course's recipe is for the linear classifier. Leave out --preset.")
    out = None if options.out is None else _target(options.out, SUFFIX)
    data = _load(options, report)
    if out:
        check_target(out, data.problem.dataset)
    data.problem.split.held_out(options.on)
    run = headless.train(data, settings, report)
    fields, text = _scored(data.score(final_state(run), options.on), options.on)
    if out:
        replaces = out.exists()
        save_experiment(data.experiment(run), out)
        if replaces:
            tell(f"replaced the experiment {out}.")
    plan, first_loss = run.plan, run.history.batch_losses[0]
    lines = [
        f"{run.name}, learning rate {plan.lr:g}, {plan.steps:,} steps of {plan.batch} images",
        first_loss_check(settings, len(data.problem.classes), first_loss),
        text.capitalize(),
    ]
    used = {"lr": plan.lr, "reg": plan.reg, "steps": plan.steps}
    return {"first_loss": first_loss, **fields, **used}, "\n".join(lines)


def cv(options: Namespace, report: Report) -> Output:
    data = _load(options, report)
    found = headless.cross_validate(data, options.folds, options.k, options.metric, report)
    lines = ["metric    k    mean  folds"] + [
        f"{METRICS[row['metric']]:<6} {row['k']:>4} {row['mean']:>7.2%}  "
        + " ".join(f"{accuracy:.1%}" for accuracy in row["folds"])
        for row in found["results"]
    ]
    best = found["best"]
    lines.append(f"Best: {METRICS[best['metric']]}, k = {best['k']}, {best['mean']:.2%}")
    return found, "\n".join(lines)


def _candidate(reading: WeightsReading) -> dict[str, Any]:
    return {
        "preprocessing": reading.preprocessing,
        "channels": CHANNEL_ORDERS[reading.channels_first],
        "accuracy": reading.accuracy,
        "loss": reading.loss,
        "negated_accuracy": reading.negated_accuracy,
    }


def weights(options: Namespace, report: Report) -> Output:
    data, path = _load(options, report), Path(os.path.expanduser(options.file))
    data.problem.split.held_out(options.on)
    run, used, readings = headless.import_weights(
        data, path, options.preprocessing, options.channels, report
    )
    found = data.predictions(final_state(run), options.on)
    (scored, text), loss = _scored(found.score, options.on), headless.mean_loss(found)
    row = "{:1} {:<14} {:<9} {:>8} {:>13} {:>8}".format
    lines = [
        f"Readings on {used.images:,} training images, the most plausible first (* is used):",
        row("", "preprocessing", "channels", "accuracy", "softmax loss", "with -W"),
        *(
            row(
                "*" * (reading is used),
                reading.preprocessing,
                CHANNEL_ORDERS[reading.channels_first],
                f"{reading.accuracy:.1%}",
                loss_text(reading.loss),
                f"{reading.negated_accuracy:.1%}",
            )
            for reading in readings
        ),
        run.note,
        f"{text.capitalize()}, softmax loss {loss_text(loss)}",
    ]
    fields = {
        **scored,
        "loss": loss,
        "reading": run.note,
        "preprocessing": used.preprocessing,
        "channels": CHANNEL_ORDERS[used.channels_first],
        "verdict": used.verdict,
        "candidates": [_candidate(reading) for reading in readings],
    }
    return fields, "\n".join(lines)


def map_images(options: Namespace, report: Report) -> Output:
    out = _target(options.out, ".npz")
    data = _load(options, report)
    check_target(out, data.problem.dataset)
    made = headless_survey.training_map(data, options.metric, report)
    write_points(out, made.points, made.rows)
    text = f"{share_kept(made)}\nWrote {len(made.rows):,} points to {out}"
    return {"count": len(made.rows), "kept": made.kept}, text


def audit(options: Namespace, report: Report) -> Output:
    data = _load(options, report)
    found = headless_survey.audit(data, options.top, options.on, report)
    return found, audit_text(data.problem, found)


def convert(options: Namespace, report: Report) -> Output:
    out = _target(options.out, ".npz")
    data = _load(options, report)
    check_target(out, data.problem.dataset)
    write_dataset(out, data.problem.dataset, data.problem.split)
    fields, text = _describe(data.problem)
    return fields, f"{text}\nWrote {out}"


def check(options: Namespace, report: Report) -> Output:
    screenshot = Path(os.path.expanduser(options.screenshot)) if options.screenshot else None
    if screenshot:
        check_target(screenshot, open_dataset(Location(BUNDLED)))
    with exit_on_interrupt():
        findings: list[str] = interface().check(screenshot)
    return {"ok": True}, "\n".join([*findings, "linviz works."])


COMMANDS: dict[str, Callable[[Namespace, Report], Output]] = {
    command.__name__: command
    for command in (info, knn, train, cv, weights, predict, review, audit, convert, check)
} | {"map": map_images}
