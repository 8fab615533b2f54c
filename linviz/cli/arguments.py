"""The commands and their flags."""

import argparse
from typing import NoReturn

from linviz.cli.streams import tell
from linviz.files.remote.catalogue import BUNDLED, REMOTES
from linviz.learn.evaluate.validation import COURSE_KS
from linviz.learn.features.pretrained import QuickPretrained
from linviz.learn.registry.choices import METRICS, PREPROCESSINGS
from linviz.learn.registry.losses import LOSSES
from linviz.learn.registry.models import MODELS
from linviz.learn.registry.representations import REPRESENTATIONS
from linviz.learn.runs.inputs import CHANNEL_ORDERS, INPUTS
from linviz.version import __version__

_SUMMARIES = {
    "info": "describe a data set and its split, or the runs in a .linviz file",
    "knn": "score k nearest neighbours",
    "train": "train and score a linear classifier or a two-layer network",
    "cv": "choose k and the metric by cross-validation",
    "weights": "score weights that were trained elsewhere",
    "predict": "classify new pictures with an experiment's current run",
    "review": "run your own loss or kNN code, with your rights, and judge it",
    "map": "place the training images in a plane, each near its neighbours",
    "audit": "list duplicates and doubtful labels",
    "convert": "write a data set and its split as one npz file",
    "check": "test this installation in the real window",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        tell(f"{message}. See '{self.prog} --help'.")
        self.exit(2)


def _words(text: str) -> list[str]:
    return list(dict.fromkeys(text.lower().replace(",", " ").split()))


def _whole_numbers(text: str) -> list[int]:
    try:
        return [int(word) for word in _words(text)]
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a list such as 1,3,5") from None


def _add_data(parser: _Parser) -> None:
    names = ", ".join((BUNDLED, *REMOTES))
    parser.add_argument(
        "data", metavar="DATA", help=f"a folder, archive or file, or one of {names}"
    )
    add = parser.add_argument_group("data and split").add_argument
    add("--train", type=int, metavar="N", help="training images (default: all that are left)")
    add("--val", type=int, metavar="N", help="validation images (default: a fifth, at most 1000)")
    add("--test", type=int, metavar="N", help="test images (default: the test files, or a fifth)")
    add("--seed", type=int, default=0, help="seeds the split and the training (default: 0)")
    add(
        "--labels",
        metavar="folders|names|TABLE",
        help="where pictures get their classes from (default: worked out from the files)",
    )
    add("--label-column", metavar="NAME", help="the table's column that holds the classes")
    add("--ordered", action="store_true", help="take the images in file order")
    add(
        "--size",
        type=int,
        metavar="N",
        help="crop and scale images to N×N (default for photos: 32)",
    )


def _add_training(parser: _Parser) -> None:
    add = parser.add_argument
    derived = "(default: derived from the data)"
    add("--model", type=str.lower, choices=MODELS, default="linear", help="(default: linear)")
    add("--hidden", type=int, metavar="N", help="the network's units, 2 to 500 (default: 100)")
    add("--loss", type=str.lower, choices=LOSSES, default="softmax", help="(default: softmax)")
    add("--lr", type=float, help=f"learning rate {derived}")
    add("--reg", type=float, help=f"regularization strength {derived}")
    add(
        "--epochs", type=int, help="(default: enough for about 1200 steps, or 2400 for the network)"
    )
    add("--steps", type=int, help="the number of steps, instead of --epochs")
    add("--batch", type=int, help="batch size (default: 200)")
    add("--momentum", type=float, help="(default: 0.9)")
    add("--decay", action=argparse.BooleanOptionalAction, help="cosine decay (default: on)")
    add("--preprocessing", type=str.lower, choices=PREPROCESSINGS, help="(default: standardize)")
    add("--init", type=float, help=f"deviation of the first weights, 0 for zeros {derived}")
    add("--delta", type=float, help="the margin of the SVM loss (default: 1)")
    add("--preset", choices=["course"], help="start from the CS231n assignment's recipe")
    add("--out", metavar="FILE.linviz", help="save the run as an experiment")


def _command_parser(command: str) -> _Parser:
    parser = _Parser(prog=f"linviz {command}", description=_SUMMARIES[command], allow_abbrev=False)
    parser.set_defaults(command=command, features="pixels", detail=None)
    add = parser.add_argument
    if command == "check":
        add("--screenshot", metavar="FILE", help="save a picture of the window")
    elif command == "review":
        add("file", metavar="FILE.py", help="such as softmax.py or k_nearest_neighbor.py")
        add("--python", metavar="INTERPRETER", help="the Python to run it (default: linviz's own)")
    elif command == "predict":
        add("file", metavar="FILE.linviz", help="an experiment; its data set is not needed")
        add("pictures", metavar="PICTURES", help="a folder, an archive or one picture")
        add("--out", metavar="FILE.csv", help="write the predictions as a table")
    else:
        _add_data(parser)
    if command in ("knn", "train", "cv", "weights", "map", "audit"):
        features = [name for name in REPRESENTATIONS if name != QuickPretrained.name]
        add("--features", type=str.lower, choices=features, help="(default: pixels)")
        add("--detail", type=int, choices=(112, 224), help="for pretrained features (default: 224)")
    if command in ("knn", "train", "weights", "audit"):
        parts = ["validation", "test"]
        add("--on", type=str.lower, choices=parts, default=parts[0], help="(default: validation)")
    if command == "knn":
        add("--k", type=int, default=7, help="from 1 to 100 (default: 7)")
        add("--metric", type=str.lower, choices=METRICS, default="l1", help="(default: l1)")
    elif command == "train":
        _add_training(parser)
    elif command == "cv":
        add("--folds", type=int, default=5, help="(default: 5)")
        add(
            "--k",
            type=_whole_numbers,
            default=list(COURSE_KS),
            metavar="1,3,5",
            help="(default: 1 to 100)",
        )
        add("--metric", type=_words, default=list(METRICS), metavar="l1,l2", help="(default: both)")
    elif command == "weights":
        add("file", metavar="FILE", help="a .npy, .npz or .safetensors file")
        add(
            "--preprocessing",
            type=str.lower,
            choices=INPUTS,
            help="the input that they expect; unit is x/255 (default: the file's own, "
            "or else the most plausible)",
        )
        add(
            "--channels",
            type=str.lower,
            choices=CHANNEL_ORDERS,
            help="first is one colour plane after another (default: the more plausible)",
        )
    elif command == "map":
        add("out", metavar="OUT.npz", help="the file to write")
        add("--metric", type=str.lower, choices=METRICS, default="l2", help="(default: l2)")
    elif command == "audit":
        add("--top", type=int, default=50, metavar="N", help="how many of each (default: 50)")
    elif command == "convert":
        add("out", metavar="OUT.npz", help="the file to write")
    add("--json", action="store_true", help="print one JSON object")
    return parser


def parse(arguments: list[str]) -> argparse.Namespace:
    if arguments and arguments[0] in _SUMMARIES:
        return _command_parser(arguments[0]).parse_args(arguments[1:])
    listing = "\n".join(f"  {name:<9} {summary}" for name, summary in _SUMMARIES.items())
    parser = _Parser(
        prog="linviz",
        usage="linviz [PATH]\n       linviz COMMAND ...",
        description="Explore nearest neighbours and watch a linear classifier learn.",
        epilog=f"commands (each has its own --help):\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.set_defaults(command=None)
    parser.add_argument("path", nargs="?", metavar="PATH", help="a data set or experiment to open")
    parser.add_argument("--version", action="version", version=f"linviz {__version__}")
    options, extra = parser.parse_known_args(arguments)
    if extra and options.path:
        parser.error(f"{options.path!r} is not one of the commands {', '.join(_SUMMARIES)}")
    return parser.parse_args(arguments)
