"""An experiment without its runs and scenes, as JSON facts and named arrays."""

from dataclasses import asdict

import numpy as np

from linviz.files import limits
from linviz.files.experiments import fields
from linviz.files.experiments.bundle import Facts
from linviz.files.experiments.experiment import DataCard, Experiment
from linviz.files.experiments.fields import Arrays
from linviz.files.library import Location
from linviz.files.safety import BadFileError
from linviz.learn.base.arrays import Array
from linviz.learn.base.errors import require_choice
from linviz.learn.data.carry_over import UNUSED, parts_of, split_of
from linviz.learn.data.reading import ROLES, RULES, LabelSource, Reading
from linviz.learn.data.roster import KeptSplit, Roster
from linviz.learn.data.split import SplitSettings
from linviz.learn.evaluate.scoreboard import Result, Scoreboard
from linviz.learn.evaluate.scoring import Score
from linviz.learn.evaluate.validation import check_knn
from linviz.learn.registry.representations import REPRESENTATIONS
from linviz.learn.runs.settings import Settings

VERSION = 2
_FORMAT = "linviz experiment"


def experiment_facts(experiment: Experiment) -> Facts:
    data, roster = experiment.data, experiment.data.roster
    return {
        "format": _FORMAT,
        "version": VERSION,
        "data": {
            "location": data.location.where,
            "relative": None,
            "side": data.location.side,
            "reading": asdict(data.location.reading),
            "fingerprint": data.fingerprint,
            "name": data.name,
            "classes": data.classes,
            "shape": data.shape,
            "scale": asdict(data.scale) if data.scale else None,
            "has_originals": data.has_originals,
            "kept_splits": [asdict(kept.asked) for kept in roster.kept_splits] if roster else [],
        },
        "split": asdict(experiment.split),
        "features": experiment.features,
        "settings": asdict(experiment.settings),
        "knn": {"k": experiment.k, "metric": experiment.metric},
        "selected": experiment.selected,
        "runs": [],
        "current_run": experiment.current_run,
        "scoreboard": asdict(experiment.scoreboard),
    }


def roster_arrays(roster: Roster | None) -> dict[str, Array]:
    if roster is None:
        return {}
    parts = [parts_of(kept.split, len(roster)) for kept in roster.kept_splits]
    return {
        "images/contents": roster.contents,
        "images/names": roster.names,
        "images/labels": roster.labels.astype(np.int16),
        "images/origin": roster.origin.astype(np.uint8),
        "images/parts": np.array(parts, np.uint8).reshape(len(parts), len(roster)),
    }


def seen_arrays(experiment: Experiment) -> dict[str, Array]:
    return {} if experiment.seen is None else {"images/seen": np.packbits(experiment.seen)}


def current_version(facts: Facts) -> Facts:
    """Refuse what is not an experiment, and add the fields that version 1 lacks."""
    if not isinstance(facts, dict) or facts.get("format") != _FORMAT:
        raise BadFileError("it is not a linviz experiment")
    if fields.whole(facts, "version", 1) > VERSION:
        raise BadFileError(
            f"a newer linviz saved it, in format version {facts['version']}, and this "
            f"one reads up to version {VERSION}. Update linviz to open it"
        )
    if facts["version"] == 1:
        data, results = facts["data"], facts["scoreboard"]["results"]
        data |= {"kept_splits": [], "reading": asdict(Reading(rules=1))}
        for run in facts["runs"]:
            run |= {"classes": data["classes"], "shape": data["shape"]}
        for owner in (facts, *facts["runs"], *results):
            owner["predates_data"] = False
            # The API stored None for a flag that it took as false.
            for group, name in (("split", "ordered"), ("settings", "decay")):
                if group in owner and owner[group].get(name, False) is None:
                    owner[group][name] = False
    return facts


def experiment_from(facts: Facts, arrays: Arrays) -> Experiment:
    """The caller adds the runs and the scenes, and then calls `made_consistent`."""
    card = data_card(facts["data"], arrays)
    require_choice("The features", facts["features"], REPRESENTATIONS)
    check_knn([facts["knn"]["k"]], facts["knn"]["metric"])
    seen = None
    if card.roster is not None and arrays("images/seen") is not None:
        bits = fields.array(arrays, "images/seen", (-(-len(card.roster) // 8),), np.uint8)
        seen = np.unpackbits(bits, count=len(card.roster)).astype(bool)
    return Experiment(
        data=card,
        split=SplitSettings(**facts["split"]),
        features=facts["features"],
        settings=Settings(**facts["settings"]),
        k=int(facts["knn"]["k"]),
        metric=facts["knn"]["metric"],
        selected=_optional(facts, "selected"),
        current_run=_optional(facts, "current_run"),
        scoreboard=_scoreboard(facts["scoreboard"]),
        seen=seen,
    )


def numbered(runs: list[Facts]) -> dict[int, Facts]:
    by_number = {fields.whole(run, "number"): run for run in runs}
    if len(by_number) < len(runs):
        raise BadFileError("two of its runs have the same number")
    return by_number


def made_consistent(experiment: Experiment) -> Experiment:
    """Refuse runs that cannot be of this data set, and drop references to missing ones."""
    runs, board, data = experiment.runs, experiment.scoreboard, experiment.data
    for run in runs.values():
        fits = (len(run.classes), run.representation.shape) == (len(data.classes), data.shape)
        if not (fits or run.predates_data):
            raise BadFileError(f"the run “{run.name}” has other classes or images than its data")
    board.results = [r for r in board.results if r.run is None or r.run in runs]
    experiment.current_run = experiment.current_run if experiment.current_run in runs else None
    return experiment


def data_card(facts: Facts, arrays: Arrays = lambda name: None) -> DataCard:
    side = facts["side"] and fields.whole(facts, "side", limits.MIN_SIDE, limits.MAX_SIDE)
    classes = fields.class_names(facts)
    return DataCard(
        Location(fields.text(facts, "location"), side or None, _reading(facts.get("reading"))),
        fields.text(facts, "fingerprint"),
        fields.text(facts, "name"),
        classes,
        fields.image_shape(facts),
        _roster(facts, arrays, len(classes)),
        fields.scale(facts.get("scale")),
        fields.flag({"has_originals": False} | facts, "has_originals"),
    )


def _reading(facts: Facts | None) -> Reading:
    if facts is None:
        return Reading()
    source = facts["source"]
    labels, column = (fields.text(source, name) for name in ("labels", "column"))
    for _, role in facts["roles"]:
        require_choice("A folder's role", role, ROLES)
    return Reading(
        LabelSource(labels, column, None if source["level"] is None else _level(source)),
        tuple((str(folder), role) for folder, role in facts["roles"]),
        tuple(map(str, facts["accepted"])),
        fields.whole(facts, "rules", 1, RULES),
    )


def _level(source: Facts) -> int:
    return fields.whole(source, "level", -1_000, 1_000)


def _optional(facts: Facts, name: str) -> int | None:
    return None if facts[name] is None else fields.whole(facts, name)


def _roster(facts: Facts, arrays: Arrays, classes: int) -> Roster | None:
    if (stored := arrays("images/contents")) is None:
        return None
    each, asked = (stored.size,), [SplitSettings(**split) for split in facts["kept_splits"]]
    names = fields.array(arrays, "images/names", None, np.uint64)
    parts = fields.below(arrays, "images/parts", (len(asked), *each), UNUSED + 1)
    return Roster(
        fields.array(arrays, "images/contents", each, np.uint64),
        names.reshape(each if names.size else 0),
        fields.below(arrays, "images/labels", each, classes),
        fields.below(arrays, "images/origin", each, UNUSED),
        tuple(
            KeptSplit(settings, split_of(own, settings.seed, settings.ordered))
            for settings, own in zip(asked, parts, strict=True)
        ),
    )


def _score(facts: Facts | None) -> Score | None:
    if facts is None:
        return None
    total = fields.whole(facts, "total", 1)
    return Score(fields.whole(facts, "correct", 0, total), total)


def _result(facts: Facts) -> Result:
    require_choice("The features", facts["features"], REPRESENTATIONS)
    if facts["run"] is None:
        check_knn([facts["k"]], facts["metric"])
    return Result(
        split=SplitSettings(**facts["split"]),
        features=facts["features"],
        validation=_score(facts["validation"]),
        fit_seconds=fields.number(facts, "fit_seconds"),
        predict_seconds=fields.number(facts, "predict_seconds"),
        stored=fields.whole(facts, "stored"),
        run=_optional(facts, "run"),
        metric=fields.text(facts, "metric"),
        k=fields.whole(facts, "k"),
        test=_score(facts["test"]),
        predates_data=fields.flag(facts, "predates_data"),
    )


def _scoreboard(facts: Facts) -> Scoreboard:
    counts = (fields.whole(facts, name) for name in ("looks", "tested", "choices_after_look"))
    looks, tested, choices = counts
    results = [_result(row) for row in facts["results"]]
    return Scoreboard(results, looks, tested, choices, fields.flag(facts, "spoiled"))
