"""How bright a part's surfaces look, which shows details too fine for depth: threads, lettering."""

from typing import NamedTuple

import numpy as np

from zap.arrays import Floats, dot


class Lighting(NamedTuple):
    """Brightness as a quadratic function of the normal, which suits any distant lights."""

    constant: float
    linear: Floats
    quadratic: Floats

    @classmethod
    def fitted(cls, normals: Floats, brightness: Floats) -> "Lighting":
        """Robust against shadows, and smooth in directions that no surface faces."""
        products = (normals[:, :, None] * normals[:, None]).reshape(-1, 9)
        terms = np.c_[np.ones(len(normals)), normals, products]
        ridge = np.diag([1e-6] + [0.2] * 3 + [2.0] * 9)
        weights = np.ones(len(normals))
        for _ in range(4):
            weighted = terms.T * weights
            light = np.linalg.solve(weighted @ terms + ridge, weighted @ brightness)
            weights = 1 / (1 + ((brightness - terms @ light) / (0.05 * light[0] + 1e-9)) ** 2)
        return cls(float(light[0]), light[1:4], light[4:].reshape(3, 3))

    def brightness(self, normals: Floats, rotation: Floats) -> Floats:
        """Of surfaces whose normals are given in the frame of a part that is turned so."""
        quadratic = rotation.T @ self.quadratic @ rotation
        return self.constant + dot(normals, normals @ quadratic + self.linear @ rotation)
