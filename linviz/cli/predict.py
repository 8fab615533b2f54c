"""`linviz predict`: the class of each new picture, by an experiment's current run."""

import os
from argparse import Namespace
from pathlib import Path
from typing import Any

from linviz import headless
from linviz.cli.streams import tell
from linviz.files.exports import check_predictions_target, write_new_predictions
from linviz.files.safety import check_target
from linviz.learn.base.errors import LinvizError
from linviz.learn.base.work import Report


def predict(options: Namespace, report: Report) -> tuple[dict[str, Any], str]:
    file, source = (Path(os.path.expanduser(name)) for name in (options.file, options.pictures))
    out = None if options.out is None else Path(os.path.expanduser(options.out))
    card, run = headless.current_run(file)
    if out:
        if out.suffix.lower() != ".csv":
            raise LinvizError(f"The name {out} must end in .csv.")
        check_predictions_target(out, card.location, source, file)
    pictures = headless.read_pictures(source, card, run, report)
    if out:
        check_target(out, pictures.dataset)
    found = headless.predict(pictures, run, report)
    for skipped in pictures.dataset.skipped:
        tell(f"skipped {skipped.path}: {skipped.reason}.")
    names = pictures.dataset.file_names
    if out:
        write_new_predictions(out, names, found)
        lines = [f"Wrote {out}, with a row for each of {len(names):,} picture(s)"]
    else:
        width = max(map(len, ("predicted", *found.classes)))
        lines = [f"confidence  {'predicted':<{width}}  file"] + [
            f"{found.confidence[row]:>10.1%}  {found.name(row):<{width}}  {name}"
            for row, name in enumerate(names)
        ]
    return headless.prediction_fields(pictures, found), "\n".join(lines)
