"""Seeded mutants of the right solutions: known mistakes, and blind changes to the syntax tree."""

import ast
import itertools
import random
from dataclasses import replace

from tests.review.solutions import RIGHT

SHIFT = "s = s - s.max(axis=1, keepdims=True)"
RETURN = "return loss, dW"
# The finding that should name it, the part of the code that it spoils, and the edit.
MISTAKES = [
    ("no_shift", "shift", SHIFT, "pass"),
    ("no_shift", "shift", "s[i] - max(s[i])", "s[i]"),
    ("shift_by_whole_matrix", "shift", SHIFT, "s = s - s.max()"),
    ("top_starts_at_zero", "shift", "max(s[i])", "max(0, *s[i])"),
    ("not_averaged", "loss", "loss /= n", "pass"),
    ("not_averaged", "gradient", "dW /= n", "pass"),
    ("sign", "loss", "loss /= n", "loss /= -n"),
    ("sign", "gradient", "dW /= n", "dW /= -n"),
    ("penalty_mismatch", "penalty", "dW += 2 * reg * W", "dW += reg * W"),
    ("penalty_mismatch", "penalty", "dW += reg * W", "dW += 2 * reg * W"),
    ("no_penalty_in_gradient", "penalty", "dW += 2 * reg * W", "pass"),
    ("no_penalty_in_loss", "penalty", "loss += reg * np.sum(W * W)", "pass"),
    ("no_penalty_in_loss", "penalty", "reg * ", "0 * "),
    ("penalty_averaged", "penalty", "reg * ", "reg / n * "),
    ("true_class_in_hinge", "hinge", "margins[np.arange(n), y] = 0", "pass"),
    ("true_class_in_hinge", "hinge", "continue", "pass"),
    ("no_true_class_term", "hinge", "ds[i, y[i]] -= 1", "pass"),
    ("no_true_class_term", "hinge", "ds[np.arange(n), y] -= ds.sum(axis=1)", "pass"),
    ("no_true_class_term", "hinge", "ds[np.arange(n), y] -= 1", "pass"),
    ("no_wrong_class_terms", "hinge", "ds[i, j] += 1", "pass"),
    ("transposed", "shape", RETURN, "return loss, dW.T"),
    ("changed_inputs", "input", "    loss /= ", "    y[:] = 0\n    loss /= "),
    ("changed_inputs", "input", "    dW += ", "    X *= 2\n    dW += "),
    ("no_square_root", "root", "np.sqrt(dists)", "(dists)"),
    ("two_square_roots", "root", "np.sqrt(dists)", "np.sqrt(dists) ** 0.5"),
    ("transposed", "shape", "return np.sqrt(dists", "return np.sqrt(dists.T"),
    ("uint8", "type", "self.X_train\n    dists", "np.uint8(self.X_train); X = np.uint8(X); dists"),
    ("ties", "order", "np.bincount(near).argmax()", "Counter(near).most_common(1)[0][0]"),
    ("ties", "order", "sorted(near)", "sorted(near)[::-1]"),
    ("farthest", "order", "np.argsort(dists[i])", "np.argsort(-dists[i])"),
    ("k_ignored", "order", "[:k]", "[:1]"),
]
OPERATORS = {
    ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Div, ast.Div: ast.Mult, ast.Pow: ast.Mult,
    ast.Gt: ast.Lt, ast.GtE: ast.Gt, ast.Eq: ast.GtE, ast.USub: ast.UAdd,
}  # fmt: skip
NAMES = {"i": "j", "j": "i", "n": "c", "c": "n", "max": "min", "sum": "mean", "argmax": "argmin"}


def known(count, together, seed):
    """Pairs of a mutant with so many mistakes together, and the findings that should name them."""
    groups = [
        g for g in itertools.combinations(MISTAKES, together) if len({m[1] for m in g}) == len(g)
    ]
    generator, found = random.Random(seed), []
    generator.shuffle(groups)
    for group in itertools.cycle(groups):
        fitting = [s for s in RIGHT if all(old in s.source for *_, old, _ in group)]
        if fitting:
            mutant = generator.choice(fitting)
            for *_, old, new in group:
                if old not in mutant.source:
                    break
                mutant = mutant.edited(old, new)
            else:
                found.append((mutant, {mistake[0] for mistake in group}))
        if len(found) == count:
            return found


def _edits(tree):
    """Each is a node, one of its fields, and a new value for that."""
    for node in ast.walk(ast.Module(tree.body[0].body, [])):
        if type(getattr(node, "op", None)) in OPERATORS:
            yield node, "op", OPERATORS[type(node.op)]()
        if isinstance(node, ast.Compare):
            yield node, "ops", [OPERATORS[type(node.ops[0])]()]
        if isinstance(node, ast.Constant) and type(node.value) in (int, float):
            yield node, "value", node.value + 1
            yield node, "value", node.value - 1
        for field in ("id", "attr"):
            if getattr(node, field, "") in NAMES and isinstance(node.ctx, ast.Load):
                yield node, field, NAMES[getattr(node, field)]


def blind(count, seed):
    generator, found = random.Random(seed), {}
    while len(found) < count:
        solution = generator.choice(RIGHT + RIGHT[-11:])  # Twice as much of the few kNN methods.
        tree = ast.parse(solution.source)
        setattr(*generator.choice(list(_edits(tree))))
        found[replace(solution, source=ast.unparse(tree) + "\n")] = None
    return list(found)
