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
    scaled: Floats = vectors / np.maximum(norm(vectors), 1e-300)[..., None]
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


def cross(a: Floats, b: Floats) -> Floats:
    """`np.cross` without its overhead, which dominates on short arrays."""
    (ax, ay, az), (bx, by, bz) = ((v[..., 0], v[..., 1], v[..., 2]) for v in (a, b))
    return np.stack([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx], axis=-1)


def norm(vectors: Floats) -> Floats:
    """Row-wise length."""
    return np.sqrt(dot(vectors, vectors))


def thinned(indices: Ints, most: int) -> Ints:
    """At most `most` of the indices, evenly spread."""
    if len(indices) <= most:
        return indices
    return indices[np.linspace(0, len(indices) - 1, most).astype(np.int64)]
