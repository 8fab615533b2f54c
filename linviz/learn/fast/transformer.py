"""The blocks of `features.dinov2`, arranged so that little but matrix products is left to do.

Every fixed scale and shift is folded into a neighbouring matrix, the work between the products is
done in place, and the last block computes the class token only.
"""

from collections.abc import Mapping

import numpy as np

from linviz.learn.base.arrays import Floats

_HEAD_SIZE = 64
_GELU_ROWS = 32
"""So many rows of hidden values stay in the processor's cache from one operation to the next."""


def _normalized(tokens: Floats) -> Floats:
    centred = tokens - tokens.mean(axis=1, keepdims=True)
    variance = np.vecdot(centred, centred)[:, None] / tokens.shape[1]
    centred *= 1 / np.sqrt(variance + 1e-6)
    return centred


def _twice_gelu(hidden: Floats, bias: Floats) -> None:
    for start in range(0, len(hidden), _GELU_ROWS):
        x = hidden[start : start + _GELU_ROWS]
        x += bias
        gate = x * x
        gate *= 0.7978845608 * 0.044715
        gate += 0.7978845608
        gate *= x
        np.tanh(gate, out=gate)
        gate += 1
        x *= gate


class _Block:
    """Its matrices have a row for each input, which BLAS multiplies by a little faster."""

    def __init__(self, weights: Mapping[str, Floats], name: str) -> None:
        def after(norm: str, layer: str) -> tuple[Floats, Floats]:
            """A layer that also applies the scale and the shift of the normalization before it."""
            W, b = weights[f"{name}{layer}.weight"], weights[f"{name}{layer}.bias"]
            scale, shift = weights[f"{name}{norm}.weight"], weights[f"{name}{norm}.bias"]
            return (W * scale).T.copy(), b + W @ shift

        def before(scaling: str, layer: str) -> tuple[Floats, Floats]:
            W, b = weights[f"{name}{layer}.weight"], weights[f"{name}{layer}.bias"]
            scale = weights[f"{name}{scaling}.lambda1"]
            return W.T.copy() * scale, b * scale

        query, query_bias = after("norm1", "attention.attention.query")
        self.query, self.query_bias = query / _HEAD_SIZE**0.5, query_bias / _HEAD_SIZE**0.5
        # The keys' bias adds the same to all of a token's matches, which softmax ignores.
        key, _ = after("norm1", "attention.attention.key")
        value, value_bias = after("norm1", "attention.attention.value")
        self.key_and_value = np.hstack([key, value])
        # A mean of values holds their bias once, so that can be added afterwards.
        self.output, output_bias = before("layer_scale1", "attention.output.dense")
        self.output_bias = output_bias + value_bias @ self.output
        self.first, self.first_bias = after("norm2", "mlp.fc1")
        second, self.second_bias = before("layer_scale2", "mlp.fc2")
        self.second = second / 2

    def __call__(self, tokens: Floats, wanted: int) -> Floats:
        """What becomes of the first `wanted` tokens."""
        x = _normalized(tokens)
        query = x[:wanted] @ self.query
        query += self.query_bias
        key, value = np.hsplit(x @ self.key_and_value, 2)
        for start in range(0, query.shape[1], _HEAD_SIZE):
            head = np.s_[:, start : start + _HEAD_SIZE]
            # A column for each query: NumPy reduces down columns faster than along short rows.
            matches = key[head] @ query[head].T
            matches -= matches.max(axis=0)
            np.exp(matches, out=matches)
            np.divide(matches.T @ value[head], matches.sum(axis=0)[:, None], out=query[head])
        result = query @ self.output
        result += self.output_bias
        result += tokens[:wanted]
        hidden = _normalized(result) @ self.first
        _twice_gelu(hidden, self.first_bias)
        result += hidden @ self.second
        result += self.second_bias
        return result


class Transformer:
    def __init__(self, weights: Mapping[str, Floats], blocks: int) -> None:
        self._blocks = [_Block(weights, f"encoder.layer.{number}.") for number in range(blocks)]
        self._scale, self._shift = weights["layernorm.weight"], weights["layernorm.bias"]

    def class_token(self, tokens: Floats) -> Floats:
        """From the tokens that `Dinov2.embed` gives."""
        for block in self._blocks[:-1]:
            tokens = block(tokens, len(tokens))
        return _normalized(self._blocks[-1](tokens, 1))[0] * self._scale + self._shift
