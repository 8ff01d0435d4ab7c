"""The planning options as command-line flags."""

import argparse
from dataclasses import fields
from typing import get_args

from zap.options import Options, ProposerName, Units


def add_options(parser: argparse.ArgumentParser) -> None:
    """Each flag is stored under the name of its field in `Options`."""
    parser.set_defaults(rules=None)  # they come from the settings file
    add = parser.add_argument
    add("--goal", metavar="TEXT", help="what the product is and how to build it, for a model")
    add("--units", choices=get_args(Units), help="the source's unit of length")
    add("--settings", metavar="FILE", help="default: the source's own NAME.assembly.yaml")
    add("--accept", action="store_true", help="accept all assumptions, for this run only")
    add("--up", nargs=3, type=float, metavar=("X", "Y", "Z"), help="fix the way up")
    add("--base", metavar="PART", help="fix the part that the fixture clamps")
    add(
        "--tolerance",
        type=_millimetres,
        metavar="MM",
        help="default: 0.1, or 0.1 %% of the size if less",
    )
    add("--time-limit", type=float, metavar="S", help=f"default: {Options.time_limit:g}")
    add("--loose", action="store_true", help="work out where loose parts go")
    add("--choice", type=int, metavar="N", help="accept this assembly of those that --loose finds")
    add("--model", metavar="NAME", help="openai:NAME or gemini:NAME; default: none")
    add("--parser-model", metavar="NAME", help="for the dossiers; default: --model")
    add("--robot", action="store_true", help="find a plan that a UR5e with a 2F-85 can build")
    add("--cell", metavar="FILE", help="the robot's cell; default: the one that ships with ZAP")
    add = parser.add_argument_group("the paper's variants").add_argument
    add("--proposer", choices=get_args(ProposerName), help="the order when no model gives one")
    add("--seed", type=int, help="for the random proposer")
    add("--greedy", action="store_true", help="no look-ahead and no backtracking")
    add("--ask-every-step", action="store_true", help="get a new ranking after each step")
    add("--blind", action="store_true", help="show the models nothing of the assembled product")
    add("--no-images", dest="images", action="store_false", help="show the models no pictures")
    add("--no-dossiers", dest="dossiers", action="store_false", help="give the planner no dossiers")


def options_from(args: argparse.Namespace) -> Options:
    given = {field.name: getattr(args, field.name) for field in fields(Options)}
    given["up"] = given["up"] and tuple(given["up"])
    return Options(**{name: value for name, value in given.items() if value is not None})


def _millimetres(text: str) -> float:
    return float(text) / 1000
