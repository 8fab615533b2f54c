"""Either classifier's predictions for pictures from outside the set, which have no labels."""

from dataclasses import dataclass

import numpy as np

from linviz.learn.base.arrays import Bytes, Floats, Ints
from linviz.learn.base.errors import LinvizError
from linviz.learn.base.work import Report
from linviz.learn.data.problem import Problem
from linviz.learn.evaluate.predictions import Knn, Trained
from linviz.learn.fast.batches import scores_of
from linviz.learn.fast.votes import count_votes
from linviz.learn.linear import predict
from linviz.learn.losses import probabilities


@dataclass(frozen=True, eq=False)
class NewPredictions:
    """One entry for each picture."""

    classes: tuple[str, ...]
    scores: Floats
    """N × C. For kNN, they are the votes."""
    predicted: Ints
    confidence: Floats
    """The predicted class's softmax probability, or its share of the votes."""

    def name(self, row: int) -> str:
        return self.classes[self.predicted[row]]


def by_model(trained: Trained, vectors: Bytes) -> NewPredictions:
    run = trained.run
    with np.errstate(over="ignore", invalid="ignore"):
        scores = scores_of(trained.model, run.scaler, vectors, np.arange(len(vectors)))
    if not np.isfinite(scores).all():
        raise LinvizError(f"The weights of “{run.name}” are so large that its scores overflow.")
    confidence = probabilities(scores.astype(np.float64)).max(axis=1)
    return NewPredictions(run.classes, scores, predict(scores), confidence)


def by_vote(knn: Knn, problem: Problem, vectors: Bytes, report: Report) -> NewPredictions:
    nearest = problem.index(knn.metric, report).search(vectors, knn.k, report).indices
    votes = count_votes(problem.labels[nearest], len(problem.classes)).astype(np.float32)
    confidence = votes.max(axis=1).astype(np.float64) / nearest.shape[1]
    return NewPredictions(problem.classes, votes, predict(votes), confidence)
