"""Serve a small vision-language model on loopback, with its decoding held to each request's schema.

It speaks just enough of chat completions for ZAP. smolvlm.py runs it in its own environment.
"""

import base64
import io
import json
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer

import llguidance
import llguidance.hf
import llguidance.numpy
import torch
from PIL import Image
from transformers import AutoModelForImageTextToText, AutoProcessor, DynamicCache

# A small model does not know when to stop.
LONGEST_TEXT, LONGEST_LIST = 30, 3


class Model:
    def __init__(self, name):
        # Splitting makes each picture 17 pictures.
        self.processor = AutoProcessor.from_pretrained(name, do_image_splitting=False)
        self.network = AutoModelForImageTextToText.from_pretrained(name, dtype=torch.float32)
        self.vocabulary = llguidance.hf.from_tokenizer(self.processor.tokenizer)
        self.seen, self.cache = [], DynamicCache()

    @torch.inference_mode()
    def complete(self, request):
        prompt, pictures = self.encode(request["messages"])
        schema = bounded(request["response_format"]["json_schema"]["schema"])
        style = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}
        grammar = llguidance.LLMatcher.grammar_from_json_schema(schema, overrides=style)
        matcher = llguidance.LLMatcher(self.vocabulary, grammar)
        mask = llguidance.numpy.allocate_token_bitmask(1, self.vocabulary.vocab_size)
        self.keep_start_of(prompt)
        answer = []
        while not matcher.is_stopped() and len(answer) < request["max_completion_tokens"]:
            if not (tokens := matcher.compute_ff_tokens()):  # those that the schema forces
                logits = self.read((prompt + answer)[len(self.seen) :], pictures)
                pictures = {}
                llguidance.numpy.fill_next_token_bitmask(matcher, mask)
                llguidance.numpy.apply_token_bitmask_inplace(logits, mask)
                tokens = [int(logits.argmax())]
            matcher.consume_tokens(tokens)
            answer += tokens
        text = self.processor.tokenizer.decode(answer, skip_special_tokens=True)
        finish = "stop" if matcher.is_stopped() else "length"
        return {
            "choices": [{"message": {"content": text}, "finish_reason": finish}],
            "usage": {"prompt_tokens": len(prompt), "completion_tokens": len(answer)},
        }

    def encode(self, messages):
        """The prompt's tokens, and the network's inputs for its pictures."""
        system, user = (message["content"] for message in messages)
        urls = [part["image_url"]["url"] for part in user if "image_url" in part]
        images = [Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))) for url in urls]
        content = [{"type": "text", "text": system}]
        content += [part if "text" in part else {"type": "image"} for part in user]
        chat = [{"role": "user", "content": content}]
        text = self.processor.apply_chat_template(chat, add_generation_prompt=True)
        inputs = self.processor(text=text, images=images or None, return_tensors="pt")
        pictures = {name: value for name, value in inputs.items() if name.startswith("pixel")}
        return inputs["input_ids"][0].tolist(), pictures

    def keep_start_of(self, prompt):
        """Requests start alike, so what was read of the last one is kept, up to a picture."""
        kept, picture = 0, self.network.config.image_token_id
        while kept < min(len(self.seen), len(prompt) - 1):
            if prompt[kept] == picture or prompt[kept] != self.seen[kept]:
                break
            kept += 1
        if kept < len(self.seen):
            self.cache.crop(kept - len(self.seen))
        del self.seen[kept:]

    def read(self, tokens, pictures):
        """The scores of the token after these."""
        self.seen += tokens
        output = self.network(
            input_ids=torch.tensor([tokens]),
            past_key_values=self.cache,
            logits_to_keep=1,
            **pictures,
        )
        return output.logits[:, -1, : self.vocabulary.vocab_size].numpy()


def bounded(schema):
    if not isinstance(schema, dict):
        return schema
    schema = {key: bounded(value) for key, value in schema.items()}
    if schema.get("type") == "string" and "enum" not in schema:
        schema.setdefault("maxLength", LONGEST_TEXT)
    if schema.get("type") == "array":
        schema.setdefault("maxItems", LONGEST_LIST)
    return schema


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        images = sum("image_url" in part for part in request["messages"][1]["content"])
        if images > 1:  # each takes seconds
            status, body = 400, {"error": {"message": "At most 1 image may be provided."}}
        else:
            status, body = 200, self.server.model.complete(request)
        self.log_message("%s", body)
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


if __name__ == "__main__":
    model = Model(sys.argv[1])
    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.model = model
    print(server.server_port, flush=True)
    server.serve_forever()
