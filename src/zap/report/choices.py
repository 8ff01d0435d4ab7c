"""The ways to put loose parts together."""

import shlex
from base64 import b64encode
from collections.abc import Iterator, Mapping

from zap.assembly.inference import Choice
from zap.assembly.model import EXAMPLE
from zap.assembly.plan import Plan
from zap.report.gallery import Gallery
from zap.report.markup import Content, section, tag
from zap.report.shots import Shots
from zap.words import listing


def choices(plan: Plan, extras: Mapping[str, bytes], shots: Shots, gallery: Gallery) -> Content:
    inference = plan.inference
    if not inference or not inference.choices:
        return None
    verdict = " ".join(inference.doubts) or "No other assembly was found that fits as well as 1."
    state = "is accepted" if inference.accepted else "is planned, but not yet accepted"
    cards = []
    for number, choice in enumerate(inference.choices, 1):
        picture = b64encode(extras.get(f"choices/{number}.png", b"")).decode()
        image = tag("img", alt="", src=f"data:image/png;base64,{picture}") if picture else None
        title = tag("b", f"Choice {number}. ")
        link = gallery.link(shots.choice(choice), image, title, _fit(choice))
        chosen = ".chosen" * (number == inference.chosen)
        cards.append(tag(f"article{chosen}", link, _commands(plan, number)))
    return section(
        "choices",
        f"{'Ambiguous' if inference.ambiguous else 'Inferred'} assembly",
        tag("p", f"{verdict} Choice {inference.chosen} {state}. Click one to open it in 3D."),
        cards,
    )


def _fit(choice: Choice) -> str:
    words = "Fits about as well" if choice.rival else "Fits less well"
    return f"{words}. Moves {listing(choice.differs)}." if choice.differs else "Fits best."


def _commands(plan: Plan, number: int) -> Iterator[Content]:
    """The report never names the user's files, but each choice is a source in its folder."""
    source, robot = plan.assembly.source or "", " --robot" * bool(plan.cell)
    yield tag("p.soft", "To take it, run in this report's folder:")
    if source.startswith(EXAMPLE):
        yield tag("pre", f"zap plan {shlex.quote(source)} --loose --choice {number}{robot} --out .")
    else:
        yield tag("pre", f"zap plan choices/{number}.glb{robot} --out choice-{number}")
        yield tag("p.soft", f"To keep your settings, repeat your command with --choice {number}.")
