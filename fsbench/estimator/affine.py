"""The map X W + b, which linear classifiers and projections both learn."""

from dataclasses import dataclass

from fsbench.arrays import Floats, Matrix


@dataclass(frozen=True)
class Affine:
    weights: Floats
    bias: Floats

    def __call__(self, X: Matrix) -> Floats:
        return X @ self.weights + self.bias

    def then(self, weights: Floats, bias: Floats | float = 0.0) -> Affine:
        return Affine(self.weights @ weights, self.bias @ weights + bias)
