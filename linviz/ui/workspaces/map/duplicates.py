"""Pairs of images that are the same, or nearly."""

from linviz.learn.survey.duplicates import crossing
from linviz.state.session import Session
from linviz.ui.widgets.controls import checkbox
from linviz.ui.workspaces.map.cases import Case, CasesPane, captioned
from linviz.wording import survey as words


class DuplicatesPane(CasesPane):
    exports = ("duplicates",)

    def __init__(self, session: Session) -> None:
        survey = session.survey
        tip = "Compare the test images with the training images. That unseals them."
        on_test = checkbox("Test split (counts as a look)", tip, survey.compare_with_test)
        super().__init__(session, "Duplicates", survey.duplicates, 2, on_test)
        self.on_test = on_test
        self.watch(survey.held_out.changed, session.training.runs_changed)

    def refresh(self) -> None:
        survey, problem = self.session.survey, self.session.data.problem
        survey.want_duplicates()
        pairs = survey.duplicates.result or []
        self.on_test.setChecked(survey.on_test)
        self.on_test.setEnabled(bool(problem and len(problem.split.test)))

        def case(number: int) -> Case:
            assert problem is not None
            pair = pairs[number]
            ends = (pair.image, pair.other)
            tone = "bad" if words.labels_differ(problem, pair) else ""
            images = [
                captioned(self.session, n, problem.split.part_of(n) or "", tone) for n in ends
            ]
            return words.pair_heading(problem, pair), images

        self.show_cases(case, "No two images stand out as copies.")
        if problem is None or not pairs:
            self.subtitle.say("")
            self.note.setText("")
            return
        crossed = crossing(problem, pairs)
        survey.want_flattery(bool(len(crossed)) and not survey.on_test)
        self.subtitle.say(words.pairs_found(problem, pairs))
        scored = survey.held_out.current
        by = "the model" if survey.held_out.classifier == "model" else "kNN"
        flattery = words.flattery(crossed, survey.on_test, scored, by)
        self.note.setText(f"{flattery} {words.candidates(problem)}")
