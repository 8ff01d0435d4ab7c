"""A loopback server that speaks to both model SDKs, and fails on request.

with ModelServer() as server:
    server.faults["order"] = ["rate_limit", "nonsense"]  # one for each request, then sound answers
    run(model="openai:test", environment=server.environment)
"""

import base64
import json
import math
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-secret-0123456789abcdef"
SDKS = ("openai", "gemini")
TOKENS = (100, 20)  # in and out, for each answer
_TOPICS = {"ranking": "order", "summary": "relations", "rules": "goal", "operations": "words"}

# Like real servers, some of these quote the key.
ERRORS = {
    "bad_key": (401, f"Incorrect API key provided: {KEY}"),
    "unknown_model": (404, f"No such model for key {KEY}"),
    "no_images": (400, "This model does not take images"),
    "no_quota": (429, "insufficient_quota"),
    "too_long": (400, "The maximum context length is exceeded"),
    "rate_limit": (429, "Slow down"),
    "server_error": (503, f"Overloaded while serving {KEY}"),
}


@dataclass(frozen=True)
class Received:
    """One request, in the same form for both SDKs."""

    model: str
    key: str
    instructions: str
    texts: list
    images: list
    schema: dict | None
    temperature: float | None
    max_tokens: int
    form: str
    body: bytes

    @property
    def topic(self):
        """The name of its prompt."""
        fields = (self.schema or json.loads(self.texts[0])["answer_schema"])["properties"]
        return next((topic for key, topic in _TOPICS.items() if key in fields), "part")

    @property
    def data(self):
        """The fields of all its JSON."""
        objects = (json.loads(text) for text in self.texts if text.startswith("{"))
        return {key: value for each in objects for key, value in each.items()}


class ModelServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.received = []
        self.faults = {}  # by topic: a list to use up, or one fault for every request
        self.order = list  # takes the remaining parts to their ranking
        self.script = {}  # by topic: takes a request's data to fields of the answer
        self.takes_temperature = True
        self.most_tokens = self.most_images = math.inf
        self.forms = {"json_schema", "json_object", "text"}  # that it takes
        self.closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    @property
    def environment(self):
        """Point both SDKs here. Also set XDG_CACHE_HOME, or answers stay in the user's cache."""
        address = f"http://127.0.0.1:{self.server_port}"
        keys = dict.fromkeys(["OPENAI_API_KEY", "GOOGLE_API_KEY"], KEY)
        return {"OPENAI_BASE_URL": f"{address}/v1", "GOOGLE_GEMINI_BASE_URL": address, **keys}

    def about(self, topic):
        return [request for request in self.received if request.topic == topic]

    def objection(self, request):
        """In the words of OpenAI, vLLM and DeepSeek."""
        if request.temperature is not None and not self.takes_temperature:
            return "Unsupported value: 'temperature'"
        if request.max_tokens > self.most_tokens:
            return (
                f"max_tokens is too large: {request.max_tokens}. This model supports at most "
                f"{self.most_tokens} completion tokens, whereas you provided {request.max_tokens}."
            )
        if len(request.images) > self.most_images:
            return f"At most {self.most_images} image(s) may be provided in one request."
        return None if request.form in self.forms else "This response_format type is unavailable"

    def next_fault(self, topic):
        faults = self.faults.get(topic)
        return (faults.pop(0) if faults else None) if isinstance(faults, list) else faults

    def answer(self, request, fault):
        script = self.script.get(request.topic, lambda _: {})
        return self._plain_answer(request, fault) | script(request.data)

    def _plain_answer(self, request, fault):
        data = request.data
        if request.topic in ("goal", "words"):
            return {"rules": [], "beyond": []} if request.topic == "goal" else {"operations": []}
        if request.topic == "part":
            ids = ["hole99"] if fault == "invented" else [each["id"] for each in data["interfaces"]]
            role = f"\x1b[2J{KEY}" if fault == "hostile" else "holds things"
            words = {"name": f"the {data['parts'][0]}", "color": "grey", "material": "plastic"}
            answer = {
                **words,
                "kind": "other",
                "soft": False,
                "role": role,
                "interfaces": [{"id": i, "name": "joint"} for i in ids],
            }
            return answer | ({"bounding_box": [1, 2, 3]} if fault == "measures" else {})
        if request.topic == "relations":
            first, *rest = (part for dossier in data["dossiers"] for part in dossier["parts"])
            rest += ["unicorn"] * (fault == "invented")
            fits = [{"part": part, "to": first, "how": "plugs in"} for part in rest]
            return {
                "summary": "Everything plugs into one part.",
                "relations": fits,
                "bought": [],
                "joints": [],
            }
        parts = self.order(data["remaining"])
        wrong = {"invented": [*parts, "unicorn"], "omitted": parts[1:], "repeated": parts * 2}
        function = f"\x1b[2J{KEY}" if fault == "hostile" else "it is needed"
        reasons = {"stability": "it stands", "function": function, "precedence": "it is next"}
        return {
            "ranking": [{"part": part, "after": [], **reasons} for part in wrong.get(fault, parts)]
        }


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        gemini = self.path.endswith(":generateContent")
        request = (self._from_gemini if gemini else self._from_openai)(json.loads(body), body)
        self.server.received.append(request)
        if objection := self.server.objection(request):
            return self._error(400, objection)
        fault = self.server.next_fault(request.topic) if request.key == KEY else "bad_key"
        if fault == "bad_key" and gemini:
            return self._error(400, f"API key {KEY} not valid", reason="API_KEY_INVALID")
        if fault in ("no_quota", "rate_limit") and gemini:
            return self._exhausted("PerDay" if fault == "no_quota" else "PerMinute")
        if fault in ERRORS:
            return self._error(*ERRORS[fault])
        if fault in ("hang", "drop"):
            return self.server.closing.wait(60 if fault == "hang" else 0)
        if fault == "web_page":
            return self._send(200, "<html>Welcome</html>")
        text = json.dumps(self.server.answer(request, fault))
        text = {
            "nonsense": "A fine stool.",
            "fenced": f"```json\n{text}\n```",
            "think_block": f'<think>Like {{"ranking": []}}, or {{so?</think>\n{text}',
            "think_opened_by_template": f"So {{a, b}} first.</think>{text} Done {{ok}}.",
            "think_cut_off": "<think>Let me {",
        }.get(fault, text)
        if fault in ("cut_off", "thinking"):
            text, fault = text[:20] if fault == "cut_off" else "", "cut_off"
        return self._send(200, json.dumps((_for_gemini if gemini else _for_openai)(text, fault)))

    def log_message(self, *_):
        pass

    def _from_openai(self, fields, body):
        system, user = (message["content"] for message in fields["messages"])
        urls = [part["image_url"]["url"] for part in user if "image_url" in part]
        form = fields.get("response_format", {"type": "text"})
        return Received(
            fields["model"],
            self.headers["Authorization"].removeprefix("Bearer "),
            system,
            [part["text"] for part in user if "text" in part],
            [base64.b64decode(url.partition(",")[2]) for url in urls],
            form.get("json_schema", {}).get("schema"),
            fields.get("temperature"),
            fields["max_completion_tokens"],
            form["type"],
            body,
        )

    def _from_gemini(self, fields, body):
        parts, config = fields["contents"][0]["parts"], fields["generationConfig"]
        plain = "json_object" if "responseMimeType" in config else "text"
        return Received(
            self.path.rpartition("/")[2].partition(":")[0],
            self.headers["x-goog-api-key"],
            fields["systemInstruction"]["parts"][0]["text"],
            [part["text"] for part in parts if "text" in part],
            [base64.urlsafe_b64decode(p["inlineData"]["data"]) for p in parts if "inlineData" in p],
            config.get("responseJsonSchema"),
            config.get("temperature"),
            config["maxOutputTokens"],
            "json_schema" if "responseJsonSchema" in config else plain,
            body,
        )

    def _error(self, status, message, **details):
        error = {"code": status, "message": message, "details": [details]}
        self._send(status, json.dumps({"error": error}))

    def _exhausted(self, period):
        quota = {"quotaId": f"GenerateRequests{period}PerProjectPerModel", "quotaValue": "20"}
        details = [
            {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [quota]},
            {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "0.125s"},
        ]
        error = {"code": 429, "message": "You exceeded your current quota", "details": details}
        self._send(429, json.dumps({"error": error}))

    def _send(self, status, text):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(text.encode())


def _for_openai(text, fault):
    message = {"content": None, "refusal": "No."} if fault == "refusal" else {"content": text}
    if fault == "in_reasoning":
        message = {"content": "", "reasoning_content": f"I need {{one}} object. {text}"}
    finish = "length" if fault in ("cut_off", "think_cut_off") else "stop"
    choice = {"index": 0, "message": {"role": "assistant", **message}, "finish_reason": finish}
    return {
        "choices": [choice],
        "usage": {"prompt_tokens": TOKENS[0], "completion_tokens": TOKENS[1]},
    }


def _for_gemini(text, fault):
    usage = {"usageMetadata": {"promptTokenCount": TOKENS[0], "candidatesTokenCount": TOKENS[1]}}
    if fault == "refusal":
        return {"promptFeedback": {"blockReason": "SAFETY"}, **usage}
    finish = "MAX_TOKENS" if fault == "cut_off" else "STOP"
    content = {"role": "model", "parts": [{"text": text}]}
    return {"candidates": [{"content": content, "finishReason": finish}], **usage}
