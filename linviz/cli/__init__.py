"""The command line. See docs/command-line-and-api.md."""

import io
import json
import os
import sys
from collections.abc import Sequence

from linviz.cli import commands
from linviz.cli.arguments import parse
from linviz.cli.progress import TerminalProgress
from linviz.learn.base.errors import LinvizError


def main(arguments: Sequence[str] | None = None) -> int:
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:  # A windowed build on Windows.
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: SIM115
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    options = parse(sys.argv[1:] if arguments is None else list(arguments))
    try:
        if options.command is None:
            return commands.window(options)
        with TerminalProgress() as progress:
            fields, text = commands.COMMANDS[options.command](options, progress)
        print(json.dumps(fields) if options.json else text, flush=True)
    except LinvizError as error:
        print(f"linviz: {error}", file=sys.stderr)
        return 1
    except MemoryError:
        print("linviz: there is not enough memory. Try fewer or smaller images.", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    return 0
