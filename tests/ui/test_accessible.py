"""What a screen reader is told, asked through the same interface that it uses."""

import pytest
from PySide6.QtGui import QAccessible

from linviz.ui.widgets.formula import spoken
from linviz.ui.workspaces.explain.chain_view import ChainView
from tests.ui.user import Key

NAME, DESCRIPTION = QAccessible.Text.Name, QAccessible.Text.Description


def heard(widget, text=NAME):
    return QAccessible.queryAccessibleInterface(widget).text(text)


def role(widget):
    return QAccessible.queryAccessibleInterface(widget).role()


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("Σ_{j≠y} \\t{max}(0, s_j − s_y)", "sum over (j≠y) of max(0, s sub j − s sub y)"),
        ("\\frac{e^{s_y}}{2}", "(e to the power (s sub y)) divided by 2"),
        ("L_\\t{SVM} = 2.90", "L sub SVM = 2.90"),
        ("", ""),
    ],
)
def test_a_formula_is_spoken_without_its_markup(source, words):
    assert spoken(source) == words


def test_formulas_and_captions_are_text_that_follows_the_state(user):
    user.train()
    user.go_to("explain")
    formulas, said = user.pane("The two losses").formulas, set()
    for cell in (1, 2):
        user.click_cell(user.browser.grid, cell)
        said.add(heard(formulas[1]))
        assert heard(formulas[1]).endswith(f"= {user.session.explain.example.losses.softmax:.4f}")
    assert len(said) == 2
    assert not set("\\{}_^") & set("".join(map(heard, formulas)))
    user.go_to("validate", "confusion")
    caption = user.pane("Confusion matrix").subtitle
    assert heard(caption).endswith("% of the validation images")
    assert role(caption) == role(formulas[0]) == QAccessible.Role.StaticText


@pytest.mark.parametrize(
    ("page", "title", "part"),
    [
        ("confusion", "Confusion matrix", "matrix"),
        ("runs", "Curves", "plot"),
        ("runs", "Templates side by side", "rows"),
        ("scoreboard", "Scoreboard", "table"),
    ],
)
def test_an_empty_pane_says_why_until_it_has_something_to_show(user, page, title, part):
    user.go_to("validate", page)
    widget = getattr(user.pane(title), part)
    assert "Train" in heard(widget, DESCRIPTION)
    assert heard(widget, DESCRIPTION) == widget.message
    user.train()
    assert heard(widget, DESCRIPTION) == widget.property("tip")


def test_the_chain_speaks_the_row_that_the_keyboard_is_on(user):
    user.train()
    user.go_to("explain")
    chain = user.bench.findChild(ChainView)
    example = chain.example
    assert heard(chain, DESCRIPTION).startswith(f"{example.classes[example.label]}: score ")
    below = chain.listed[(chain.listed.index(example.label) + 1) % len(chain.listed)]
    user.press(chain, Key.Key_Down)
    assert heard(chain, DESCRIPTION).startswith(f"{example.classes[below]}: score ")
    user.press(chain, Key.Key_Right)
    score = f"{round(float(example.scores[below]) + 0.1, 1):.2f}".replace("-", "−")
    assert f": score {score}, " in heard(chain, DESCRIPTION)


def test_the_confusion_matrix_is_a_table_with_headings_and_cells(user):
    user.train()
    user.go_to("validate", "confusion")
    classes = user.session.data.problem.classes
    matrix = user.pane("Confusion matrix").matrix
    table = QAccessible.queryAccessibleInterface(matrix)
    assert table.role() == QAccessible.Role.Table
    parts = [table.child(at) for at in range(table.childCount())]

    def all_of(kind, text=NAME):
        return [part.text(text) for part in parts if part.role() == kind]

    assert all_of(QAccessible.Role.RowHeader) == list(classes)
    assert all_of(QAccessible.Role.ColumnHeader) == [*classes, "accuracy"]
    assert sum(int(name) for name in all_of(QAccessible.Role.Cell) if name.isdigit()) == 100
    assert "·" not in all_of(QAccessible.Role.Cell)
    tips = all_of(QAccessible.Role.Cell, DESCRIPTION)
    assert tips[1].startswith(f"{classes[0]} taken for {classes[1]}: ")
