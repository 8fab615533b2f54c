"""How the neighbours voted."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from linviz.learn.evaluate.predictions import Vote
from linviz.ui.widgets import paint, theme
from linviz.ui.widgets.controls import described
from linviz.ui.widgets.overrides import guarded


@guarded
class VoteBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.outcome, self._tone = "", "text"
        self._shares: list[tuple[str, int, bool]] = []
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def show_vote(self, vote: Vote | None, classes: Sequence[str], label: int | None) -> None:
        self._shares, self.outcome = [], ""
        if vote is not None and vote.counts.any():
            votes, won = vote.counts, vote.winner
            order = np.argsort(-votes, kind="stable")[: np.count_nonzero(votes)]
            self._shares = [(classes[at], int(votes[at]), bool(at == label)) for at in order]
            self._tone = "text" if label is None else "good" if won == label else "bad"
            kind = "Tied vote" if vote.tied else "Vote"
            self.outcome = f"{kind}: {classes[won]} {paint.MARKS.get(self._tone, '')}".strip()
        counts = ", ".join(f"{name} {count}" for name, count, _ in self._shares)
        described(self, self.outcome, f"{counts}\nA tie goes to the class that is listed first.")
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(100, theme.px(22))

    def paintEvent(self, event: QPaintEvent) -> None:
        left = min(theme.px(150), self.width() / 2.5)
        unit = (self.width() - left) / max(1, sum(count for _, count, _ in self._shares))
        with paint.painter_for(self) as painter:
            area = QRectF(0, 0, left - 4, self.height())
            paint.text(painter, area, self.outcome, self._tone, paint.LEFT, bold=True)
            for name, count, true in self._shares:
                area = QRectF(left, 0, max(1, count * unit - 2), self.height())
                paint.box(painter, area, "good_tint" if true else "well")
                if area.width() > theme.px(16):
                    words = f"{name} {count}" if area.width() > theme.px(44) else str(count)
                    paint.text(painter, area, f"{'✓ ' * true}{words}", size=12)
                left += count * unit
