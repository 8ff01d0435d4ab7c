"""Short names for array types."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Vector = tuple[float, float, float]


def as_vector(values: Floats) -> Vector:
    """A plain tuple, which compares, hashes and serialises."""
    x, y, z = (values + 0.0).tolist()  # adding zero drops the sign of -0.0
    return (x, y, z)


def unit(vectors: Floats) -> Floats:
    """Scale along the last axis to length one. Zero vectors stay zero."""
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-300)
    return scaled


def dot(a: Floats, b: Floats) -> Floats:
    """Row-wise dot product."""
    products: Floats = np.einsum("...k,...k->...", a, b)
    return products


def frame(axis: Floats) -> Floats:
    """A right-handed orthonormal basis, as rows, whose last row is the unit vector `axis`."""
    x, y, z = axis.tolist()
    sign = 1.0 if z >= 0 else -1.0
    a = -1.0 / (sign + z)
    b = x * y * a
    first = [1 + sign * x * x * a, sign * b, -sign * x]
    return np.array([first, [b, sign + y * y * a, -y], [x, y, z]])
