"""YAML and JSON files that people write, loaded into typed values."""

import difflib
import json
import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import yaml
from msgspec import inspect

from zap.errors import InputError

T = TypeVar("T")

MAX_BYTES = 4_000_000
MAX_ALIASES = 32  # aliases of aliases grow exponentially
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def load_user_file(path: Path, kind: type[T]) -> T:
    """Load `path` as `kind`: a dataclass, a msgspec Struct, or a container of them.

    The field's type decides what a value means, so `007` is a name in one place and a number in
    another. A key with no value keeps its default. Any fault is an `InputError`, a `ValueError`
    from `__post_init__` included.
    """
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"the file is larger than the limit of {MAX_BYTES // 10**6} MB")
        content = path.read_bytes()
        if path.suffix.lower() == ".json":
            tree = json.loads(content, parse_int=str, parse_float=str, object_pairs_hook=_mapping)
        else:
            tree = yaml.load(content, _TextLoader)
        return msgspec.convert(_typed(tree or {}, inspect.type_info(kind), "$"), kind)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except yaml.MarkedYAMLError as error:
        raise InputError(f"{path}: {_syntax_fault(error)}") from error
    except json.JSONDecodeError as error:
        raise InputError(f"{path}: not valid JSON: {error}") from error
    except RecursionError as error:
        raise InputError(f"{path}: the values are nested too deeply") from error
    except (ValueError, yaml.YAMLError, msgspec.ValidationError) as error:
        message = " ".join(str(error).split()).replace("`$.", "`").replace(" - at `$`", "")
        raise InputError(f"{path}: {message}") from error


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the choices nearest to a mistyped word, or else the first few."""
    folded = {choice.casefold(): choice for choice in choices}
    if near := difflib.get_close_matches(word.casefold(), folded, n=3):
        return f"Did you mean {' or '.join(repr(folded[choice]) for choice in near)}?"
    listed = ", ".join(list(folded.values())[:12])
    return f"Choose from: {listed}{', ...' if len(folded) > 12 else '.'}"


class _TextLoader(yaml.SafeLoader):
    """Leaves numbers and booleans as they were written, and refuses repeated keys."""

    aliases = 0

    def resolve(self, kind: Any, value: Any, implicit: Any) -> str:
        tag: str = super().resolve(kind, value, implicit)
        as_text = kind is yaml.ScalarNode and not tag.endswith((":null", ":merge"))
        return self.DEFAULT_SCALAR_TAG if as_text else tag

    def compose_node(self, parent: Any, index: Any) -> Any:
        self.aliases += self.check_event(yaml.AliasEvent)
        if self.aliases > MAX_ALIASES:
            raise ValueError(f"there are more aliases than the limit of {MAX_ALIASES}")
        node = super().compose_node(parent, index)
        if isinstance(node, yaml.MappingNode):
            _mapping([(k.value, v) for k, v in node.value if isinstance(k, yaml.ScalarNode)])
        return node


def _syntax_fault(error: yaml.MarkedYAMLError) -> str:
    line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
    is_glob = "alias" in f"{error.context} {error.problem}"
    hint = ". Put a name that starts with * in quotes." if is_glob else ""
    return f"{line}not valid YAML: {error.problem}{hint}"


def _mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = {}
    for key, value in pairs:
        if key in mapping:
            raise ValueError(f"the key {key!r} is given twice")
        mapping[key] = value
    return mapping


def _typed(value: Any, kind: inspect.Type, at: str) -> Any:
    """Give text the type that `kind` asks for. What does not fit is left for msgspec to refuse."""
    match kind, value:
        case inspect.Metadata(), _:
            return _typed(value, kind.type, at)
        case inspect.UnionType(), _:
            return _typed(value, _member_for(value, kind), at)
        case inspect.StructType() | inspect.DataclassType(), dict():
            return _record(value, {field.encode_name: field.type for field in kind.fields}, at)
        case inspect.DictType(), dict():
            return {k: _typed(v, kind.value_type, f"{at}.{k}") for k, v in value.items()}
        case inspect.TupleType(), list() if len(value) == len(kind.item_types):
            return [_typed(v, kind.item_types[i], f"{at}[{i}]") for i, v in enumerate(value)]
        case inspect.NamedTupleType(), list() if len(value) <= len(kind.fields):
            return [_typed(v, kind.fields[i].type, f"{at}[{i}]") for i, v in enumerate(value)]
        case inspect.CollectionType(), list() | str():
            items = value if isinstance(value, list) else [value]
            return [_typed(v, kind.item_type, f"{at}[{i}]") for i, v in enumerate(items)]
        case _, str() | float():
            return _scalar(str(value), kind, at)
    return value


def _member_for(value: Any, union: inspect.UnionType) -> inspect.Type:
    records = (inspect.StructType, inspect.DataclassType, inspect.DictType)
    members = [member for member in union.types if not isinstance(member, inspect.NoneType)]
    fitting = (m for m in members if isinstance(m, records) == isinstance(value, dict))
    return next(fitting, members[0])


def _record(value: dict[Any, Any], fields: dict[str, inspect.Type], at: str) -> dict[str, Any]:
    for key in value:
        if key not in fields:
            place = "" if at == "$" else f" in `{at}`"
            raise ValueError(f"unknown key {key!r}{place}. {suggest(str(key), fields)}")
    return {k: _typed(v, fields[k], f"{at}.{k}") for k, v in value.items() if v is not None}


def _scalar(text: str, kind: inspect.Type, at: str) -> Any:
    match kind:
        case inspect.FloatType() | inspect.IntType():
            try:
                number = float(text)
            except ValueError:
                number = math.nan
            if not math.isfinite(number):
                raise ValueError(f"`{at}` must be a number such as 1.5, not {text!r}")
            return int(number) if number.is_integer() else number
        case inspect.BoolType():
            return _BOOLEANS.get(text.lower(), text)
        case inspect.LiteralType():
            choices = {str(choice): choice for choice in kind.values}
            if text not in choices:
                raise ValueError(f"`{at}` cannot be {text!r}. {suggest(text, choices)}")
            return choices[text]
    return text
