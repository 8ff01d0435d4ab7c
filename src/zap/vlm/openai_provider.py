"""OpenAI's chat completions, which local servers speak too."""

import base64

import httpx2
import openai
from openai.types.chat import ChatCompletion, ChatCompletionContentPartParam
from openai.types.chat.completion_create_params import ResponseFormat

from zap.vlm import provider
from zap.vlm.provider import CUT_OFF, REFUSED, Failure, ModelRequest, Reply


class OpenAIProvider:
    def __init__(self, name: str) -> None:
        self._name = name
        address = provider.read_address("OPENAI_BASE_URL")
        self.server = address or "https://api.openai.com/v1"
        # The SDK wants a key even for a local server that does not.
        self.key = provider.read_key("OPENAI_API_KEY", default="none" if address else None)
        self._client = openai.OpenAI(api_key=self.key, base_url=self.server, max_retries=0)
        # A small local model may ramble up to the cap, so it must first show that it reasons.
        self.thinks = address is None

    def send(self, request: ModelRequest, timeout: float) -> Reply | Failure:
        try:
            return _reply(self._complete(request, timeout))
        except openai.APIStatusError as error:
            retry_after = error.response.headers.get("retry-after")
            spent = "insufficient_quota" in str(error.body)
            return Failure(error.status_code, str(error.body), retry_after, spent=spent)
        except openai.APIConnectionError as error:
            connected = not isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout)
            return Failure(None, str(error.__cause__), connected=connected)

    def _complete(self, request: ModelRequest, timeout: float) -> ChatCompletion:
        return self._client.chat.completions.create(
            model=self._name,
            messages=[
                {"role": "system", "content": request.instructions},
                {"role": "user", "content": [_part(item) for item in request.content]},
            ],
            response_format=_form(request),
            max_completion_tokens=request.max_tokens,
            temperature=openai.omit if request.temperature is None else request.temperature,
            timeout=httpx2.Timeout(timeout, connect=provider.CONNECT_TIMEOUT),
        )


def _form(request: ModelRequest) -> ResponseFormat | openai.Omit:
    if request.schema is None:
        return {"type": "json_object"} if request.json else openai.omit
    return {
        "type": "json_schema",
        "json_schema": {"name": "answer", "schema": request.schema, "strict": True},
    }


def _part(item: str | bytes) -> ChatCompletionContentPartParam:
    if isinstance(item, str):
        return {"type": "text", "text": item}
    url = "data:image/png;base64," + base64.b64encode(item).decode()
    return {"type": "image_url", "image_url": {"url": url}}


def _reply(completion: ChatCompletion) -> Reply:
    choice, usage = completion.choices[0], completion.usage
    text, extra = choice.message.content or "", choice.message.model_extra or {}
    # A local server that waits for the end of the reasoning may take the answer for a part of it.
    thoughts = str(extra.get("reasoning_content") or extra.get("reasoning") or "")
    details = usage.completion_tokens_details if usage else None
    counted = details and details.reasoning_tokens
    flaw = {"length": CUT_OFF, "content_filter": REFUSED}.get(choice.finish_reason)
    return Reply(
        text if text.strip() else thoughts,
        REFUSED if choice.message.refusal else flaw,
        (usage and usage.prompt_tokens) or 0,
        (usage and usage.completion_tokens) or 0,
        reasoned=bool(thoughts or counted or not text or "think>" in text),
    )
