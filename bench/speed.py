"""CPU time beside ASAP's, for the whole `zap plan` process and for the Python API once imported.

python bench/speed.py ASSEMBLIES
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import geometric_mean, median

os.environ["OPENBLAS_NUM_THREADS"] = "1"

from zap import Options, plan
from zap.bench.cases import find_cases

# Seconds on one core: ASAP at commit 3727e71, dfs, heur-out, no grasps.
ASAP = {
    "asap_beam": 114,
    "ikea_table_torsby_1549": 53,
    "fabrica_plumbers_block": 244,
    "ikea_bookcase_expedit_0374": 150,
    "lta_tetris_1": 93,
}
RUNS = 5
ZAP = Path(sys.executable).with_name("zap")


def process_seconds(*arguments):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([ZAP, *arguments], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def api_seconds(case, out):
    start = time.process_time()
    plan(case.source, Options(units=case.units), out=out)
    return time.process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("assemblies", type=Path)
    cases = [case for case in find_cases(parser.parse_args().assemblies) if case.name in ASAP]
    print("| Assembly | ASAP | `zap plan` | Python API |\n|---|--:|--:|--:|")
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        for case in cases:
            outs = [Path(scratch, f"{case.name}{run}") for run in range(2 * RUNS)]
            command = ["plan", case.source, "--units", case.units, "--out"]
            whole = median(process_seconds(*command, out) for out in outs[:RUNS])
            api = median(api_seconds(case, out) for out in outs[RUNS:])
            rows.append((ASAP[case.name], whole, api))
            print(f"| {case.name} | {ASAP[case.name]} s | {whole:.2f} s | {api:.2f} s |")
    asap, whole, api = map(geometric_mean, zip(*rows, strict=True))
    print(f"| Geometric mean | {asap:.0f} s | {whole:.2f} s | {api:.2f} s |")
    print(f"| Times as fast | | {asap / whole:.0f} | {asap / api:.0f} |")
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024:.0f} MB")
    print(f"zap --help: {median(process_seconds('--help') for _ in range(RUNS)):.2f} s")


if __name__ == "__main__":
    main()
