"""The maths of linviz, in NumPy: no Qt, no files, no network.

The modules at this level are the lecture. Read them in this order:

1. `preprocess`  from stored bytes to the input x
2. `knn`         distances, the nearest neighbours and their vote
3. `linear`      the scores s = Wx + b, and their gradient
4. `losses`      how wrong the scores are: softmax, SVM, and the penalty on W
5. `sgd`         the objective, minibatches and the update rule
6. `network`     a hidden layer, which gives a class many templates

X holds one image a row (N × D), y their classes (N), and `scores` is N × C. The folders apply these
definitions to real data sets. `fast/` holds every trick for speed, each tested against them.
"""
