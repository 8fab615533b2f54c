"""What holds for the widgets without a window around them."""

import importlib
import pkgutil

import numpy as np
import pytest

import linviz.ui
from linviz.ui.widgets.controls import Segments
from linviz.ui.widgets.lines import round_ticks
from linviz.ui.widgets.overrides import overrides


@pytest.mark.parametrize("power", [-30, 0, 19, 30, 300])
def test_ticks_are_floats_at_any_size(power):
    values = np.array([value for value, _ in round_ticks(0, 4 * 10.0**power, 4)])
    assert values.dtype == np.float64
    assert values / 10.0**power == pytest.approx([0, 1, 2, 3, 4])


def test_every_override_of_a_qt_method_is_guarded():
    methods = {}
    for found in pkgutil.walk_packages(linviz.ui.__path__, "linviz.ui."):
        for cls in vars(importlib.import_module(found.name)).values():
            if isinstance(cls, type) and cls.__module__ == found.name:
                methods |= {f"{cls.__name__}.{name}": vars(cls)[name] for name in overrides(cls)}
    assert "Card.showEvent" in methods
    assert [name for name, method in methods.items() if not hasattr(method, "__wrapped__")] == []


def test_segments_that_exceed_a_row_go_on_to_the_next(qtbot):
    segments = Segments({name: (name, name) for name in "abc"}, print, per_row=2)
    qtbot.addWidget(segments)
    segments.show()
    a, b, c = (made.geometry() for made in segments.buttons.values())
    assert a.top() == b.top() and c.top() > a.bottom()
