"""report.html: one file that works offline."""

from collections.abc import Mapping
from html import escape

from zap.assembly.folder import NO_EXTRAS
from zap.assembly.plan import Plan


def render_report(plan: Plan, extras: Mapping[str, bytes] = NO_EXTRAS) -> str:
    """The page for `plan`. `extras` are the plan folder's further files."""
    steps = "".join(f"<li>{escape(step.part)}: {escape(step.rationale)}" for step in plan.steps)
    title = escape(plan.assembly.name)
    return f'<!doctype html><meta charset="utf-8"><title>{title}</title><ol>{steps}</ol>'
