"""The implicit manual: what the parser hands to the planner. It holds no assembled pose."""

from dataclasses import dataclass

import msgspec

from zap.arrays import Vector
from zap.assembly.assumption import Assumption
from zap.assembly.pose import Pose
from zap.geometry.features import Feature
from zap.wishes import Wish
from zap.words import counted

VIEWS = ("front", "side", "top")
Views = tuple[bytes, ...]  # a PNG for each of VIEWS, or none


@dataclass(frozen=True)
class Usage:
    """What asking a model cost. Answers from the cache cost nothing."""

    calls: int = 0
    cached: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0.0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(*(value + getattr(other, name) for name, value in vars(self).items()))

    def __str__(self) -> str:
        return (
            f"{counted(self.calls, 'call')}, {self.cached} cached, {self.input_tokens} tokens in, "
            f"{self.output_tokens} out, {self.seconds:.1f} s"
        )


@dataclass(frozen=True)
class Semantics:
    """A model's words."""

    name: str
    color: str
    material: str
    role: str
    kind: str = "other"
    soft: bool = False


@dataclass(frozen=True)
class Physics:
    """Measurements, in the canonical frame, and the source's colour."""

    bounding_box: Vector
    centroid: Vector
    volume: float | None
    rgb: Vector | None


@dataclass(frozen=True)
class Interface:
    """A measured feature, and what a model calls it."""

    id: str
    feature: Feature
    name: str | None = None
    mates: tuple[str, ...] = ()  # the first part of each dossier that meets it, or has the size to


@dataclass(frozen=True)
class Dossier:
    """Describes identical parts, in their canonical frame."""

    frames: dict[str, Pose]  # for each part, takes the canonical frame to its mesh's
    sem_sum: Semantics | None
    phys_prop: Physics
    interfaces: tuple[Interface, ...]
    views: Views = ()
    standard: bool = False  # ZAP knows it by its shape, as a screw or a nut

    @property
    def parts(self) -> tuple[str, ...]:
        return tuple(self.frames)


@dataclass(frozen=True)
class Relation:
    """How a model thinks that `part` fits `to`."""

    part: str
    to: str
    how: str


@dataclass(frozen=True)
class Manual:
    """`msgspec` encodes and decodes it as it is."""

    goal: str
    dossiers: tuple[Dossier, ...]
    summary: str | None = None
    relations: tuple[Relation, ...] = ()
    notes: tuple[str, ...] = ()
    usage: Usage = Usage()
    contacts: tuple[tuple[str, str], ...] = ()  # the pairs that touch
    whole: bytes | None = None  # a PNG of the product, with the dossiers' numbers on its parts
    hints: tuple[Assumption, ...] = ()  # the model's, for the verifier to choose among
    wishes: tuple[Wish, ...] = ()  # the goal, as the model understood it

    @property
    def parts(self) -> tuple[str, ...]:
        return tuple(part for dossier in self.dossiers for part in dossier.parts)

    def dossier(self, part: str) -> Dossier:
        return next(dossier for dossier in self.dossiers if part in dossier.frames)

    def files(self) -> dict[str, bytes]:
        """dossiers.json and the views that it names, by their paths in a plan folder."""
        files: dict[str, bytes] = {}
        dossiers = []
        for number, dossier in enumerate(self.dossiers, start=1):
            paths = [f"views/{number}-{view}.png" for view in VIEWS[: len(dossier.views)]]
            files.update(zip(paths, dossier.views, strict=True))
            dossiers.append({"parts": dossier.parts, **vars(dossier), "views": paths})
        if self.whole:
            files["views/whole.png"] = self.whole
        whole = "views/whole.png" if self.whole else None
        text = msgspec.json.encode({**vars(self), "dossiers": dossiers, "whole": whole})
        return {"dossiers.json": msgspec.json.format(text, indent=1) + b"\n", **files}
