"""Time the reading of a folder of assemblies, and compare part counts with its manifest.json."""

import argparse
import json
import os
from pathlib import Path

from zap.assembly.read import read_assembly


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    entries = json.loads((folder / "manifest.json").read_bytes())
    right = 0
    for entry in entries:
        start = sum(os.times()[:4])  # CPU time, with that of child processes
        parts = read_assembly(folder / entry["name"] / entry["file"], entry["units"] or None).parts
        seconds = sum(os.times()[:4]) - start
        triangles = sum(len(part.mesh.faces) for part in parts)
        print(f"{entry['name']:<32}{len(parts):>4} parts{triangles:>8} triangles{seconds:>6.2f} s")
        right += len(parts) == entry.get("parts")
    if counted := sum("parts" in entry for entry in entries):
        print(f"{right} of {counted} part counts match")


if __name__ == "__main__":
    main()
