"""One run, as JSON facts and named arrays."""

import dataclasses
from array import array
from collections.abc import Sequence
from dataclasses import asdict, astuple, replace

import numpy as np

from linviz.files.experiments import fields
from linviz.files.experiments.bundle import Facts
from linviz.files.experiments.fields import Arrays
from linviz.files.safety import BadFileError
from linviz.learn.base.arrays import Array
from linviz.learn.base.errors import require_choice
from linviz.learn.data.split import SplitSettings
from linviz.learn.features.base import Representation
from linviz.learn.preprocess import Scaler
from linviz.learn.registry.models import Shapes
from linviz.learn.registry.representations import REPRESENTATIONS
from linviz.learn.runs.defaults import Plan
from linviz.learn.runs.history import History
from linviz.learn.runs.run import Run
from linviz.learn.runs.settings import MAX_STEPS, Settings
from linviz.learn.runs.training import Evaluation, Snapshot

_OUTCOMES = ("finished", "diverged", "imported", "")


def _array_name(parameter: str) -> str:
    return {"W": "weights", "b": "biases"}.get(parameter, parameter)


def run_facts(run: Run) -> Facts:
    return {
        "name": run.name,
        "settings": asdict(run.settings),
        "plan": asdict(run.plan),
        "split": asdict(run.split),
        "features": run.representation.name,
        "classes": run.classes,
        "shape": run.representation.shape,
        "outcome": run.outcome,
        "note": run.note,
        "seconds": run.history.seconds,
        "predates_data": run.predates_data,
        "code": run.code,
    }


def run_arrays(run: Run) -> dict[str, Array]:
    """All but the timeline."""
    latest = run.history.latest
    velocity = (latest and latest.velocity) or {}
    dropped = [(step, *astuple(own)) for step, own in run.history.dropped.items()]
    return {
        **({"dropped": np.array(dropped)} if dropped else {}),
        "batch_losses": np.array(run.history.batch_losses),
        "penalties": np.array(run.history.penalties),
        "mean": run.scaler.mean,
        "scale": run.scaler.scale,
        **{f"features/{name}": values for name, values in run.representation.arrays().items()},
        **{f"velocity/{_array_name(name)}": values for name, values in velocity.items()},
    }


def timeline_arrays(frames: Sequence[Snapshot]) -> dict[str, Array]:
    """Each array has a row for each frame."""
    if not frames:
        return {}
    evaluations = [astuple(f.evaluation) if f.evaluation else (np.nan,) * 3 for f in frames]
    return {
        "steps": np.array([frame.step for frame in frames], np.int64),
        "evaluations": np.array(evaluations),
        **{
            _array_name(name): np.stack([frame.model.parameters[name] for frame in frames])
            for name in frames[0].model.parameters
        },
    }


def run_from(facts: Facts, arrays: Arrays) -> Run:
    settings, plan = Settings(**facts["settings"]), _plan(facts["plan"])
    classes, representation = fields.class_names(facts), _representation(facts, arrays)
    size = representation.size
    mean, scale = (fields.finite(arrays, name, (size,), np.float32) for name in ("mean", "scale"))
    if (scale <= 0).any():
        raise BadFileError("a run's 'scale' is not positive")
    shapes = settings.shapes(size, len(classes))
    return Run(
        fields.text(facts, "name"),
        settings,
        plan,
        SplitSettings(**facts["split"]),
        representation,
        Scaler(mean, scale),
        classes,
        _history(facts, arrays, settings, plan, shapes),
        fields.text(facts, "note"),
        fields.flag(facts, "predates_data"),
        fields.text({"code": ""} | facts, "code"),
    )


def _plan(facts: Facts) -> Plan:
    reg = fields.number(facts, "reg", np.inf)  # Version 1 could derive that from a tiny Δ.
    lr, init = (fields.number(facts, name) for name in ("lr", "init"))
    batch, per_epoch = (fields.whole(facts, name, 1) for name in ("batch", "steps_per_epoch"))
    return Plan(reg, lr, init, batch, fields.whole(facts, "steps", 0, MAX_STEPS), per_epoch)


def _representation(facts: Facts, arrays: Arrays) -> Representation:
    require_choice("The features", facts["features"], REPRESENTATIONS)
    kind, shape = REPRESENTATIONS[facts["features"]].make, fields.image_shape(facts)
    learned = {
        field.name: fields.finite(arrays, f"features/{field.name}", None, np.float32)
        for field in dataclasses.fields(kind)[1:]
    }
    representation = kind(shape, **learned)
    if learned:  # Arrays that do not fit together fail here, and not later in the window.
        representation.encode(np.zeros((1, *shape), np.uint8))
    return representation


def _history(
    facts: Facts, arrays: Arrays, settings: Settings, plan: Plan, shapes: Shapes
) -> History:
    outcome, steps = facts["outcome"], fields.array(arrays, "steps", None, np.int64).tolist()
    require_choice("A run's outcome", outcome, _OUTCOMES)
    if not steps or steps != sorted(set(steps)) or not 0 <= steps[0] <= steps[-1] <= plan.steps:
        raise BadFileError(f"a run's steps do not rise from 0 to at most {plan.steps:,}")
    if not outcome and steps[-1] == plan.steps:
        raise BadFileError("a run has taken all its steps, but has no outcome")
    read = fields.finite if steps[-1] else fields.array  # A run may overflow on its first batch.
    losses, penalties = (
        read(arrays, name, (steps[-1] + 1,), np.float64) for name in ("batch_losses", "penalties")
    )
    stacks = {
        name: fields.finite(arrays, _array_name(name), (len(steps), *shape), np.float32)
        for name, shape in shapes.items()
    }
    measured = fields.array(arrays, "evaluations", (len(steps), 3), np.float64)
    if (np.abs(measured[:, [0, 2]] - 0.5) > 0.5).any():
        raise BadFileError("a run has an accuracy outside 0 to 1")
    timeline = [
        Snapshot(
            step,
            settings.model_kind.make(**{name: stack[row] for name, stack in stacks.items()}),
            float(losses[step]),
            float(penalties[step]),
            None if np.isnan(measured[row, 0]) else Evaluation(*measured[row].tolist()),
            outcome if step == steps[-1] else "",
        )
        for row, step in enumerate(steps)
    ]
    latest, stored = timeline[-1], {name: f"velocity/{_array_name(name)}" for name in shapes}
    if all(arrays(name) is not None for name in stored.values()):
        velocity = {n: fields.array(arrays, stored[n], shapes[n], np.float32) for n in shapes}
        latest = replace(latest, velocity=velocity)
    frames, seconds = [f for f in timeline if f.evaluation], fields.number(facts, "seconds")
    return History(
        array("d", losses),
        array("d", penalties),
        frames,
        latest,
        seconds,
        _dropped(arrays, steps[-1]),
    )


def _dropped(arrays: Arrays, last_step: int) -> dict[int, Evaluation]:
    if (stored := arrays("dropped")) is None:
        return {}
    rows = fields.array(arrays, "dropped", (stored.size // 4, 4), np.float64)
    if (
        not np.isin(rows[:, 0], np.arange(last_step)).all()
        or (abs(rows[:, 1::2] - 0.5) > 0.5).any()
    ):
        raise BadFileError("a run's 'dropped' has a bad step or accuracy")
    return {int(step): Evaluation(*values) for step, *values in rows.tolist()}
