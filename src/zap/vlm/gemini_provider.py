"""Google's Gemini API."""

import re
from typing import Any

import httpx2
from google import genai
from google.genai import errors, types

from zap.vlm import provider
from zap.vlm.provider import CUT_OFF, REFUSED, Failure, ModelRequest, Reply


class GeminiProvider:
    thinks = True

    def __init__(self, name: str) -> None:
        self._name = name
        # From Gemini 3 on, any temperature but the default makes a model loop. No error says so.
        self._takes_temperature = not re.search(r"gemini-(?![12]\.)", name)
        address = provider.read_address("GOOGLE_GEMINI_BASE_URL")
        self.server = address or "https://generativelanguage.googleapis.com/"
        self.key = provider.read_key("GOOGLE_API_KEY", "GEMINI_API_KEY")
        # v1beta has every model, the previews and "-latest" aliases too.
        options = types.HttpOptions(
            base_url=self.server,
            api_version="v1beta",
            httpx_client=httpx2.Client(event_hooks={"request": [_connect_promptly]}),
        )
        self._client = genai.Client(vertexai=False, api_key=self.key, http_options=options)

    def send(self, request: ModelRequest, timeout: float) -> Reply | Failure:
        config = types.GenerateContentConfig(
            system_instruction=request.instructions,
            response_mime_type="application/json" if request.json else None,
            response_json_schema=request.schema,
            max_output_tokens=request.max_tokens,
            temperature=request.temperature if self._takes_temperature else None,
            automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
            # In milliseconds. The server refuses a deadline under ten seconds.
            http_options=types.HttpOptions(timeout=round(1000 * max(timeout, 10))),
        )
        content = types.Content(role="user", parts=[_part(item) for item in request.content])
        try:
            models = self._client.models
            return _reply(
                models.generate_content(model=self._name, contents=content, config=config)
            )
        except errors.APIError as error:
            return _failure(error)
        except httpx2.TransportError as error:
            connected = not isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout)
            return Failure(None, str(error), connected=connected)


def _failure(error: errors.APIError) -> Failure:
    """A limit by the minute has a `QuotaFailure` too, and a spent quota has a `RetryInfo`."""
    body = error.details.get("error") if isinstance(error.details, dict) else None
    details: dict[str, Any] = {}
    for each in body.get("details", ()) if isinstance(body, dict) else ():
        details |= each
    spent = any(
        "PerDay" in each.get("quotaId", "") or each.get("quotaValue") == "0"
        for each in details.get("violations", ())
    )
    spent |= "limit: 0" in str(error.message)
    delay = details.get("retryDelay", "").removesuffix("s")
    retry_after = delay or error.response.headers.get("retry-after")
    return Failure(error.code, str(error.details), retry_after, spent=spent)


def _connect_promptly(request: httpx2.Request) -> None:
    """The SDK has one timeout for connecting and for the answer."""
    request.extensions["timeout"]["connect"] = provider.CONNECT_TIMEOUT


def _part(item: str | bytes) -> types.Part:
    if isinstance(item, str):
        return types.Part.from_text(text=item)
    return types.Part.from_bytes(data=item, mime_type="image/png")


def _reply(response: types.GenerateContentResponse) -> Reply:
    finish = response.candidates[0].finish_reason if response.candidates else None
    flaws = {types.FinishReason.STOP: None, types.FinishReason.MAX_TOKENS: CUT_OFF}
    flaw = flaws.get(finish, REFUSED) if finish else REFUSED
    usage = response.usage_metadata or types.GenerateContentResponseUsageMetadata()
    output = (usage.candidates_token_count or 0) + (usage.thoughts_token_count or 0)
    return Reply(response.text or "", flaw, usage.prompt_token_count or 0, output)
