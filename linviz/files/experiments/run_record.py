"""One run of an experiment file, as JSON facts and named arrays."""

from array import array
from dataclasses import asdict, astuple, fields
from typing import Any

import numpy as np

from linviz.files.npy import Npz
from linviz.files.safety import BadFileError
from linviz.learn.base.arrays import Array, Shape
from linviz.learn.data.split import SplitSettings
from linviz.learn.preprocess import Scaler
from linviz.learn.registry.representations import REPRESENTATIONS
from linviz.learn.runs.defaults import Plan
from linviz.learn.runs.history import History
from linviz.learn.runs.run import Run
from linviz.learn.runs.settings import Settings
from linviz.learn.runs.training import Evaluation, Snapshot


def _array_name(parameter: str) -> str:
    return {"W": "weights", "b": "biases"}.get(parameter, parameter)


def run_to_record(run: Run) -> tuple[dict[str, Any], dict[str, Array]]:
    timeline = run.history.timeline
    facts = {
        "name": run.name,
        "settings": asdict(run.settings),
        "plan": asdict(run.plan),
        "split": asdict(run.split),
        "features": run.representation.name,
        "outcome": run.outcome,
        "note": run.note,
        "seconds": run.history.seconds,
    }
    evaluations = [astuple(f.evaluation) if f.evaluation else (np.nan,) * 3 for f in timeline]
    arrays = {
        "batch_losses": np.array(run.history.batch_losses),
        "penalties": np.array(run.history.penalties),
        "steps": np.array([frame.step for frame in timeline], np.int64),
        **{
            _array_name(name): np.stack([frame.model.parameters[name] for frame in timeline])
            for name in timeline[0].model.parameters
        },
        "evaluations": np.array(evaluations),
        "mean": run.scaler.mean,
        "scale": run.scaler.scale,
    }
    learned = {f"features/{name}": values for name, values in run.representation.arrays().items()}
    return facts, arrays | learned


def run_from_record(
    facts: dict[str, Any], arrays: Npz, prefix: str, shape: Shape, classes: int
) -> Run:
    kind = REPRESENTATIONS[facts["features"]].make
    learned = {field.name: arrays[f"{prefix}features/{field.name}"] for field in fields(kind)[1:]}
    representation = kind(shape, **learned)
    steps, size = arrays[prefix + "steps"].tolist(), representation.size

    def shaped(name: str, *expected: int) -> Array:
        values = arrays[prefix + name]
        if values.shape != expected:
            raise BadFileError(f"{prefix}{name} has the shape {values.shape}, not {expected}")
        return values

    losses, penalties = (shaped(name, steps[-1] + 1) for name in ("batch_losses", "penalties"))
    settings = Settings(**facts["settings"])
    parameters = {
        name: shaped(_array_name(name), len(steps), *own_shape)
        for name, own_shape in settings.model_kind.shapes(size, classes).items()
    }
    timeline = [
        Snapshot(
            step,
            settings.model_kind.make(**{name: stack[row] for name, stack in parameters.items()}),
            float(losses[step]),
            float(penalties[step]),
            None if np.isnan(measured[0]) else Evaluation(*measured.tolist()),
            str(facts["outcome"]) if step == steps[-1] else "",
        )
        for row, (step, measured) in enumerate(
            zip(steps, shaped("evaluations", len(steps), 3), strict=True)
        )
    ]
    frames = [frame for frame in timeline if frame.evaluation]
    return Run(
        str(facts["name"]),
        settings,
        Plan(**facts["plan"]),
        SplitSettings(**facts["split"]),
        representation,
        Scaler(shaped("mean", size), shaped("scale", size)),
        History(
            array("d", losses), array("d", penalties), frames, timeline[-1], float(facts["seconds"])
        ),
        str(facts["note"]),
    )
