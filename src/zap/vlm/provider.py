"""What ZAP asks of a model's SDK, and how it opens one by name."""

import os
from dataclasses import dataclass
from typing import Any, Protocol

from zap.errors import InputError

CONNECT_TIMEOUT = 5.0  # seconds


class ModelError(InputError):
    """The model cannot be used at all: a bad key, an unknown name or no server."""


@dataclass(frozen=True)
class ModelRequest:
    """Fixed instructions, then data as texts and PNGs. The answer is to follow `schema`."""

    instructions: str
    content: tuple[str | bytes, ...]
    schema: dict[str, Any] | None
    max_tokens: int
    temperature: float | None = 0.1
    json: bool = True  # without a schema: the server is still to hold the answer to JSON


@dataclass(frozen=True)
class Reply:
    text: str
    flaw: str | None  # such as "was cut off"
    input_tokens: int
    output_tokens: int
    reasoned: bool = False


CUT_OFF, REFUSED = "was cut off", "was a refusal"


@dataclass(frozen=True)
class Failure:
    """No reply. `status` is HTTP's, or None if the connection failed."""

    status: int | None
    message: str
    retry_after: str | None = None  # seconds
    connected: bool = True
    spent: bool = False  # the key has no quota left, and waiting will not help


class Provider(Protocol):
    @property
    def server(self) -> str:
        """The address that requests go to."""
        ...

    @property
    def key(self) -> str: ...

    @property
    def thinks(self) -> bool:
        """Whether the model gets room to reason from the start."""
        ...

    def send(self, request: ModelRequest, timeout: float) -> Reply | Failure:
        """Make one attempt. It may be called from several threads at once."""
        ...


def open_provider(model: str) -> Provider:
    """`model` is `openai:NAME` or `gemini:NAME`. Only the SDK in use is imported."""
    sdk, _, name = model.partition(":")
    if sdk == "openai" and name:
        from zap.vlm.openai_provider import OpenAIProvider

        return OpenAIProvider(name)
    if sdk == "gemini" and name:
        from zap.vlm.gemini_provider import GeminiProvider

        return GeminiProvider(name)
    raise ModelError(f"model {model!r}: write openai:NAME or gemini:NAME")


def read_key(*variables: str, default: str | None = None) -> str:
    """The first of the environment's variables that is set."""
    for variable in variables:
        if key := os.environ.get(variable, "").strip():
            if not (key.isascii() and key.isprintable()):
                raise ModelError(f"{variable} holds characters that no key has")
            return key
    if default is None:
        raise ModelError(f"the model needs a key: set {' or '.join(variables)}")
    return default


def read_address(variable: str) -> str | None:
    address = os.environ.get(variable, "").strip()
    if address and not address.startswith(("http://", "https://")):
        raise ModelError(f"{variable} must start with http:// or https://")
    return address or None
