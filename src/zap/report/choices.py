"""The ways to put loose parts together, side by side."""

from base64 import b64encode
from collections.abc import Mapping
from html import escape

from zap.assembly.inference import Choice, Inference
from zap.words import listing


def render_choices(inference: Inference | None, extras: Mapping[str, bytes]) -> str:
    if not inference or not inference.choices:
        return ""
    verdict = " ".join(inference.doubts) or "No other assembly was found that fits as well as 1."
    state = "is accepted" if inference.accepted else "is planned below, but not yet accepted"
    figures = "".join(
        _figure(
            number, choice, number == inference.chosen, extras.get(f"choices/{number}.png", b"")
        )
        for number, choice in enumerate(inference.choices, 1)
    )
    return (
        f"<section><h2>{'Ambiguous' if inference.ambiguous else 'Inferred'} assembly</h2>"
        f"<p>{escape(verdict)} Choice {inference.chosen} {state}. "
        "To accept one, plan again with <code>--choice</code> and its number.</p>"
        f'<div id="choices">{figures}</div></section>'
    )


def _figure(number: int, choice: Choice, chosen: bool, picture: bytes) -> str:
    words = "Fits about as well" if choice.rival else "Fits less well"
    words = f"{words}. Moves {listing(choice.differs)}." if choice.differs else "Fits best."
    return (
        f'<article class="{"chosen" if chosen else ""}">'
        f'<img alt="Choice {number}" src="data:image/png;base64,{b64encode(picture).decode()}">'
        f'<h3>Choice {number}</h3><p class="soft">{escape(words)}</p></article>'
    )
