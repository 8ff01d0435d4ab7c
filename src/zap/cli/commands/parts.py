"""List a source's parts with their kinds and quantities, or start its settings file."""

import argparse
import json
from typing import get_args

from zap.options import Options, Units


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="SOURCE", help="an assembly file or a folder of parts")
    parser.add_argument("--units", choices=get_args(Units), help="the unit of the files' lengths")
    parser.add_argument("--settings", metavar="FILE", help="default: the source's own")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--json", action="store_true", help="print each part's name, kind and label")
    add("--init", action="store_true", help="write a settings file, if there is none")


def run(args: argparse.Namespace) -> int:
    from zap.product.outline import known_parts, outline, start_settings

    options = Options(units=args.units, settings=args.settings)
    if args.init:
        print(f"Wrote {start_settings(args.source, options)}")
    elif args.json:
        parts = known_parts(args.source, options)
        rows = [{"name": part.name, "kind": part.kind, "label": part.label} for part in parts]
        print(json.dumps(rows, indent=1))
    else:
        print(outline(args.source, options), end="")
    return 0
