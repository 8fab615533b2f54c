"""Images whose label the others contradict, each beside the neighbours that speak against it."""

from linviz.state.session import Session
from linviz.ui.figures.figure import Figure
from linviz.ui.workspaces.map.cases import Case, CasesPane, captioned
from linviz.wording import survey as words

_WITNESSES = 3


class DoubtsPane(CasesPane):
    exports = ("doubts",)

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Doubtful labels", session.survey.doubts, 1 + _WITNESSES)

    def refresh(self) -> None:
        survey, problem = self.session.survey, self.session.data.problem
        survey.want_doubts()
        doubts = survey.doubts.result or []

        def case(number: int) -> Case:
            assert problem is not None
            doubt = doubts[number]
            count = len(doubt.witnesses)
            votes = f"like {count} of its nearest" if count else "by the classifier alone"
            images = [captioned(self.session, doubt.image, "its label", "bad")]
            images += [
                captioned(self.session, n, "neighbour") for n in doubt.witnesses[:_WITNESSES]
            ]
            return f"Perhaps {problem.classes[doubt.suggested]}, {votes}", images

        self.show_cases(len(doubts), case, "The other images contradict no label.")
        self.subtitle.say("the most doubtful first" if doubts else "")
        self.note.setText(f"{words.DOUBTS} {words.candidates(problem)}" if problem else "")

    def figure(self) -> Figure:
        return self.figure_of("images, the most doubtful first", "the doubtful label")
