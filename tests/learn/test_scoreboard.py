import numpy as np
import pytest

from linviz.learn.base.work import silent
from linviz.learn.data.split import SplitSettings
from linviz.learn.evaluate.predictions import Knn, Trained, final_state
from linviz.learn.evaluate.scoreboard import Result, Scoreboard
from linviz.learn.evaluate.scoring import Score
from linviz.wording.seal import account_of_looks
from tests.learn.builders import ONE_LOSS, blurred, problem_of, scipy_neighbours, trained


def knn_result(k, features="pixels"):
    return Result(SplitSettings(), features, None, 0, 0, 0, metric="l1", k=k)


def test_a_classifier_is_entered_once():
    board = Scoreboard()
    first = board.add(knn_result(1))
    assert board.add(knn_result(1)) is first
    others = [board.add(knn_result(3)), board.add(knn_result(1, "hog"))]
    assert board.results == [first, *others]


@pytest.mark.parametrize(
    ("events", "looks", "words", "warning"),
    [
        ("choose", 0, "untouched", False),
        ("choose 1", 1, "the estimate is honest", False),
        ("1 1", 2, "the estimate is honest", False),
        ("1 3", 2, "second validation set", False),
        ("1 choose", 1, "will be optimistic", True),
        ("1 choose 1", 2, "will be optimistic", True),
        ("1 choose 3", 2, "no longer an honest estimate", True),
    ],
)
def test_the_account_of_looks(events, looks, words, warning):
    """A number scores kNN with that k on the test set."""
    board = Scoreboard()
    for event in events.split():
        if event == "choose":
            board.note_choice()
        else:
            board.note_test(board.add(knn_result(int(event))), Score(1, 2))
    text, warns = account_of_looks(board)
    assert (board.looks, warns) == (looks, warning)
    assert words in text


def test_the_line_for_knn(problem, metric):
    split, labels = problem.split, problem.labels
    queries = problem.vectors[split.validation]
    nearest, _ = scipy_neighbours(problem.vectors, split.train, queries, 1, metric)
    result = Knn(1, metric).result(problem, silent)
    assert result.validation == Score((labels[nearest[:, 0]] == labels[split.validation]).sum(), 60)
    assert (result.stored, result.test, result.run) == (300 * (108 + 1), None, None)


def test_the_line_for_a_run(problem):
    run = trained(problem, steps=10)
    result = final_state(run).result(problem, 4, silent)
    assert result.validation.accuracy == run.validation_accuracy
    assert (result.stored, result.test, result.run) == (3 * (108 + 1), None, 4)


def test_the_verdicts_of_a_rewound_run(problem, loss):
    run = trained(problem, loss=loss, steps=10, timeline=True)
    frame, rows = run.history.frames[2], problem.split.test
    found = Trained(run, frame.model, frame.step).predictions(problem, "test", silent)
    scores = run.scaler.apply(problem.vectors[rows]) @ frame.model.W.T + frame.model.b
    losses = [ONE_LOSS[loss](*pair) for pair in zip(scores, problem.labels[rows], strict=True)]
    assert np.array_equal(found.predicted, scores.argmax(axis=1))
    assert found.losses == pytest.approx(losses, abs=1e-4)


def test_empty_splits_give_empty_verdicts():
    problem = problem_of(*blurred(30), val=0, test=0)
    knn, linear = Knn(3, "l2"), final_state(trained(problem, steps=2))
    for classifier in (knn, linear):
        assert classifier.predictions(problem, "test", silent).score == Score(0, 0)
    assert knn.result(problem, silent).validation is None
    assert linear.result(problem, 1, silent).validation is None
