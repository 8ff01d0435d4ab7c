"""How many screws and nuts are recognised with every name hidden, and how many wrongly.

The truth is read from the hidden names. Parts on which name and shape disagree are listed: look at
them, and put what they really are in `--labels`.
"""

import argparse
import json
import re
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

from zap.assembly.model import Assembly
from zap.assembly.read import read_assembly
from zap.errors import InputError
from zap.product.kinds import recognised

# Kept apart from the recogniser's own words, so that a slip in those cannot flatter it.
TRUTH = {
    "nut": re.compile(r"(?<![a-z])(hex|lock|t)?nuts?(?![a-z])|nyloc|din.?(934|985|562)|ナット"),
    "screw": re.compile(
        r"screw|(?<![a-z])(bolt|[sbf]hcs|[fp]hs|bh|bts\d?)(?![a-z])|din.?(912|933|7991)"
        r"|iso.?(4762|7380|10642)|ボルト"
    ),
}


def truth(name: str, labels: dict[str, str]) -> str:
    """`labels` maps the start of a part's name to its kind."""
    labelled = (kind for start, kind in labels.items() if name.startswith(start))
    named = (kind for kind, words in TRUTH.items() if words.search(name.lower()))
    return next(labelled, None) or next(named, "other")


def score(assembly: Assembly, labels: dict[str, str]) -> tuple[Counter[str], Counter[str]]:
    """The counts, and the parts on which truth and shape disagree."""
    parts = (replace(part, name=f"part{k}", parents=()) for k, part in enumerate(assembly.parts))
    found = recognised(replace(assembly, parts=tuple(parts))).parts
    counts: Counter[str] = Counter(parts=len(found))
    doubtful: Counter[str] = Counter()
    for name, part in zip(assembly.names, found, strict=True):
        real, called = truth(name, labels), part.kind if part.kind in TRUTH else "other"
        counts.update(real=real in TRUTH, called=called in TRUTH, right=real == called != "other")
        if real != called and (real in TRUTH or called in TRUTH):
            doubtful[f"{re.sub(r'([:~][0-9]+)+$', '', name)}: {real}, taken for {part.kind}"] += 1
    return counts, doubtful


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="with a manifest.json")
    parser.add_argument("names", nargs="*", help="only these entries of the manifest")
    parser.add_argument("--labels", type=Path, help="JSON: {start of a part's name: kind}")
    args = parser.parse_args()
    labels = json.loads(args.labels.read_bytes()) if args.labels else {}
    total: Counter[str] = Counter()
    for entry in json.loads((args.folder / "manifest.json").read_bytes()):
        if args.names and entry["name"] not in args.names:
            continue
        source = args.folder / entry["name"] / entry["file"]
        try:
            assembly = read_assembly(source, entry["units"] or None)
        except InputError as error:
            print(f"{entry['name']:<32}not read: {error}")
            continue
        start = time.process_time()
        counts, doubtful = score(assembly, labels)
        seconds = time.process_time() - start
        print(f"{entry['name']:<32}{counts['right']:>4} of {counts['real']:<4}{seconds:>6.2f} s")
        for line, count in doubtful.items():
            print(f"    {count} × {line}")
        total += counts
    right, real, called = total["right"], total["real"], total["called"]
    print(f"{total['parts']} parts")
    print(f"Recognised: {right} of {real} ({right / max(real, 1):.1%})")
    print(f"Wrongly called one: {called - right} of {called} ({1 - right / max(called, 1):.1%})")


if __name__ == "__main__":
    main()
