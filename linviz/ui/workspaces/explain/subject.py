"""What Explain's figures are about."""

from linviz.ui.workspaces.common.pane import Pane


def about_example(pane: Pane) -> str:
    state = pane.session.explain
    example, moved = state.example, "scores moved by hand" * state.moved_by_hand
    assert example is not None
    name = example.classes[example.label]
    if example.image is None:
        return " · ".join(filter(None, [f"The lecture's {name}", moved]))
    query = example.image.query
    index, dataset = query.subject.index, query.problem.dataset
    image = query.subject.name if index is None else f"{dataset.describe(index)} ({name})"
    return pane.about(image + ", changed" * bool(query.changes), moved, run=True)
