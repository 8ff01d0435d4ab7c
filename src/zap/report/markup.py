"""HTML in which every plain string is text."""

from collections.abc import Iterable
from html import escape
from typing import TypeAlias


class Html(str):
    """Markup that this package has made."""


Content: TypeAlias = str | Iterable["Content"] | None


def tag(name: str, /, *children: Content, **attributes: object) -> Html:
    """`p.soft` has a class. In an attribute's name `_` stands for `-`, and None leaves it out."""
    element, *classes = name.split(".")
    attributes["class"] = " ".join(classes) or None
    written = "".join(
        f' {key.replace("_", "-")}="{escape(str(value))}"'
        for key, value in attributes.items()
        if value is not None
    )
    end = "" if element == "img" else f"</{element}>"
    return Html(f"<{element}{written}>{joined(children)}{end}")


def joined(content: Content) -> Html:
    if isinstance(content, str):
        return content if isinstance(content, Html) else Html(escape(content))
    return Html("".join(map(joined, content or ())))


def section(key: str, title: str, *children: Content) -> Html:
    """Nothing, if it would be empty."""
    body = joined(children)
    return tag("section", tag("h2", title), body, id=key) if body else body


def bullets(entries: Iterable[Content], name: str = "ul") -> Html:
    body = joined(tag("li", entry) for entry in entries)
    return tag(name, body) if body else body
