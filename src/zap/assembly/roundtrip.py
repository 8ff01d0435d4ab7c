"""Changes values in a user's YAML file, and keeps its comments, its order and its quotes."""

import io
import json
import re
from collections.abc import Callable
from typing import Any

import yaml
from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import ScalarNode
from ruamel.yaml.resolver import VersionedResolver
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from zap.errors import InputError

_LIST_IN_KEY = re.compile(r"^(?!\s*#).*:\s*(?:#.*)?\n(?:\s*(?:#.*)?\n)*( *)- ", re.MULTILINE)


class _TextResolver(VersionedResolver):
    """Numbers stay text, so `007` and `1e-3` are written as they were read."""

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        tag = super().resolve(kind, value, implicit)
        as_text = kind is ScalarNode and not str(tag).endswith((":null", ":merge"))
        return self.DEFAULT_SCALAR_TAG if as_text else tag


def edited(content: bytes, edit: Callable[[CommentedMap], None]) -> bytes:
    """The file after `edit` has changed its tree, in the same encoding and line ends."""
    encoding = yaml.reader.Reader(content).encoding or "utf-8"
    text = content.decode(encoding)
    mark, newline = "\ufeff" * text.startswith("\ufeff"), "\r\n" if "\r\n" in text else "\n"
    text = text.removeprefix(mark).replace(newline, "\n")
    try:
        text = _edited(text if text.endswith("\n") or not text else f"{text}\n", edit)
    except YAMLError as error:
        raise InputError(" ".join(str(error).split())) from error
    return (mark + text.replace("\n", newline)).encode(encoding)


def inline(value: Any) -> Any:
    """A value for the tree, which is written on one line."""
    if isinstance(value, dict):
        node: Any = CommentedMap((key, inline(item)) for key, item in value.items())
    elif isinstance(value, list | tuple):
        node = CommentedSeq(map(inline, value))
    elif isinstance(value, str):
        return DoubleQuotedScalarString(value)
    else:
        return None if value is None else json.dumps(value).removesuffix(".0")
    node.fa.set_flow_style()
    return node


def _edited(text: str, edit: Callable[[CommentedMap], None]) -> str:
    codec = YAML()
    codec.Resolver = _TextResolver
    codec.preserve_quotes, codec.width = True, 10**6
    codec.explicit_start = bool(re.search(r"^---", text, re.MULTILINE))
    found = _LIST_IN_KEY.search(text)
    offset = len(found[1]) if found else 2
    codec.indent(mapping=2, sequence=offset + 2, offset=offset)
    tree, before = codec.load(text), ""
    if tree is None:  # the library would drop a file of nothing but comments
        tree, before, codec.explicit_start = CommentedMap(), text, False
    edit(tree)
    written = io.StringIO()
    codec.dump(tree, written)
    return before + written.getvalue()
