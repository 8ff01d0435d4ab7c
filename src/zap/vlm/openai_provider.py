"""OpenAI's chat completions, which local servers speak too."""

import base64
from dataclasses import replace

import httpx2
import openai
from openai.types.chat import ChatCompletion, ChatCompletionContentPartParam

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
        self._thinks = address is None

    def send(self, request: ModelRequest, timeout: float) -> Reply | Failure:
        try:
            thinks = self._thinks
            completion = self._complete(request, timeout, thinks)
            reply = _reply(completion)
            if reply.flaw == CUT_OFF and not thinks and _has_reasoned(completion):
                self._thinks = True
                again = _reply(self._complete(request, timeout, thinks=True))
                return replace(
                    again,
                    input_tokens=reply.input_tokens + again.input_tokens,
                    output_tokens=reply.output_tokens + again.output_tokens,
                )
            return reply
        except openai.APIStatusError as error:
            retry_after = error.response.headers.get("retry-after")
            return Failure(error.status_code, str(error.body), retry_after)
        except openai.APIConnectionError as error:
            connected = not isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout)
            return Failure(None, str(error.__cause__), connected=connected)

    def _complete(self, request: ModelRequest, timeout: float, thinks: bool) -> ChatCompletion:
        return self._client.chat.completions.create(
            model=self._name,
            messages=[
                {"role": "system", "content": request.instructions},
                {"role": "user", "content": [_part(item) for item in request.content]},
            ],
            response_format={
                "type": "json_schema",
                "json_schema": {"name": "answer", "schema": request.schema, "strict": True},
            },
            max_completion_tokens=request.max_tokens + thinks * provider.THINKING_TOKENS,
            temperature=openai.omit if request.temperature is None else request.temperature,
            timeout=httpx2.Timeout(timeout, connect=provider.CONNECT_TIMEOUT),
        )


def _part(item: str | bytes) -> ChatCompletionContentPartParam:
    if isinstance(item, str):
        return {"type": "text", "text": item}
    url = "data:image/png;base64," + base64.b64encode(item).decode()
    return {"type": "image_url", "image_url": {"url": url, "detail": "low"}}


def _has_reasoned(completion: ChatCompletion) -> bool:
    details = completion.usage.completion_tokens_details if completion.usage else None
    return bool(details and details.reasoning_tokens) or not completion.choices[0].message.content


def _reply(completion: ChatCompletion) -> Reply:
    choice, usage = completion.choices[0], completion.usage
    flaw = {"length": CUT_OFF, "content_filter": REFUSED}.get(choice.finish_reason)
    tokens = (usage.prompt_tokens or 0, usage.completion_tokens or 0) if usage else (0, 0)
    return Reply(choice.message.content or "", REFUSED if choice.message.refusal else flaw, *tokens)
