"""The way from the command line to the window."""

from argparse import Namespace
from types import ModuleType

from linviz.cli.interrupts import exit_on_interrupt
from linviz.files.library import Location
from linviz.learn.base.errors import LinvizError


def interface() -> ModuleType:
    try:
        from linviz.ui.app import launch
    except ImportError as error:
        raise LinvizError(
            f"Qt cannot be loaded: {error}. "
            "On Linux, install the system package that holds that library."
        ) from error
    return launch


def open_window(options: Namespace) -> int:
    if options.path:
        Location.of(options.path)
    with exit_on_interrupt():  # Once it is up, the window handles Ctrl+C itself.
        return int(interface().run(options.path))
