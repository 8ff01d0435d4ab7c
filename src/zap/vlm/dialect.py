"""What one server takes. Servers do not say so beforehand, so it is learnt from their refusals."""

import json
import re
from dataclasses import dataclass, replace

from zap.vlm.provider import Failure, ModelRequest

THINKING_TOKENS = 16384  # reasoning counts towards the cap on output

_CAP = re.compile(r"max_?(completion|output)?_?tokens|completion tokens|in the completion")
_IMAGES = re.compile(r"(at most|only|more than|too many|multiple|single|maximum|limit).*image")
_FORM = re.compile(r"response_?format|json.?(schema|object|mode)|structured output|grammar")
_ONE_PICTURE = "The one picture holds all the pictures, as numbered rows."


@dataclass(frozen=True)
class Dialect:
    thinks: bool  # it needs room to reason before it answers
    temperature: bool = True
    most_tokens: int | None = None
    one_image: bool = False
    schema: bool = True  # it holds an answer to a schema
    json: bool = True  # or at least to JSON

    def phrase(self, request: ModelRequest) -> ModelRequest:
        content = request.content
        if self.one_image and _images(request) > 1:
            content = _with_one_image(content)
        if not self.schema:
            content = (json.dumps({"answer_schema": request.schema}), *content)
        tokens = request.max_tokens + self.thinks * THINKING_TOKENS
        return ModelRequest(
            request.instructions,
            content,
            request.schema if self.schema else None,
            min(tokens, self.most_tokens or tokens),
            request.temperature if self.temperature else None,
            self.json,
        )

    def after(self, failure: Failure, sent: ModelRequest, needed: int) -> "Dialect | None":
        """The dialect without what the server objected to. An answer has `needed` tokens."""
        said = failure.message.lower()
        if failure.status not in (400, 422, 500, 501):
            return None
        if "temperature" in said and self.temperature:
            return replace(self, temperature=False)
        if _FORM.search(said) and self.json:
            return replace(self, schema=False, json=self.schema)
        if _IMAGES.search(said) and _images(sent) > 1:
            return replace(self, one_image=True)
        # Limits are powers of two. Half of `needed`, which is generous, may still do.
        lower = 1 << (sent.max_tokens - 1).bit_length() - 1
        if _CAP.search(said) and 2 * lower >= needed:
            return replace(self, most_tokens=lower)
        return None


def _images(request: ModelRequest) -> int:
    return sum(isinstance(item, bytes) for item in request.content)


def _with_one_image(content: tuple[str | bytes, ...]) -> tuple[str | bytes, ...]:
    from zap.vlm.views import in_rows

    pictures, texts = list[bytes](), list[str]()
    for item in content:
        if isinstance(item, bytes):
            pictures.append(item)
        texts.append(item if isinstance(item, str) else f"(Row {len(pictures)} of the picture.)")
    return (in_rows(pictures), _ONE_PICTURE, *texts)
