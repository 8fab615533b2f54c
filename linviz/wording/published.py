"""The course's figures, as rows of a table."""

from linviz.learn.evaluate.published import Reproduced

PROTOCOLS = {  # What was done, the published figure, and how the computed one is written.
    "small": ("1-NN, L2, 5,000 train, 500 test", "about 27%", "{accuracy:.1%}"),
    "folds": ("Best k by 5 folds of those 5,000, L2", "not given", "k = {k}: {accuracy:.1%}"),
    "softmax": ("Softmax, course's recipe, validation", "not given", "{accuracy:.1%}"),
    "svm": ("SVM, course's recipe, validation", "not given", "{accuracy:.1%}"),
    "l2": ("1-NN, L2, 50,000 train, 10,000 test", "35.4%", "{accuracy:.2%}"),
    "l1": ("1-NN, L1, 50,000 train, 10,000 test", "38.6%", "{accuracy:.2%}"),
}


def published_row(figure: Reproduced) -> tuple[str, str, str]:
    protocol, published, computed = PROTOCOLS[figure.protocol]
    return protocol, published, computed.format(accuracy=figure.accuracy, k=figure.k)
