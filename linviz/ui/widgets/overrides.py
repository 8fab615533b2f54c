"""Keeps an error in a method that Qt calls from ending the process.

Python 3.11 builds the object of an exception from C, such as a division by zero, only when it is
caught. PySide reads that object as soon as the exception leaves an override, and crashes if it is
not there yet. Catching the exception once is enough.
"""

from collections.abc import Callable
from functools import wraps
from inspect import isfunction
from typing import Any, TypeVar

_Class = TypeVar("_Class", bound=type)


def overrides(cls: type) -> list[str]:
    """The names of the Qt methods that the class itself replaces."""
    bases = [base for base in cls.__mro__ if base.__module__.startswith("PySide6")]
    own = [name for name, value in vars(cls).items() if isfunction(value) and name[0] != "_"]
    return [name for name in own if any(name in vars(base) for base in bases)]


def guarded(cls: _Class) -> _Class:
    """A decorator that every class needs if it overrides a Qt method."""
    for name in overrides(cls):
        setattr(cls, name, _catching(vars(cls)[name]))
    return cls


def _catching(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def call(*arguments: Any, **named: Any) -> Any:
        try:
            return method(*arguments, **named)
        except Exception:
            raise

    return call
