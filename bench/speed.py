"""Time beside ASAP's and the paper's method's, through each interface.

source install/setup.bash && python bench/speed.py ASSEMBLIES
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

from graph import ASAP, started, timed
from paper import ForwardSearch

from zap import Options, plan
from zap.assembly.read import read_assembly
from zap.bench.cases import find_cases
from zap.deadline import Deadline
from zap.errors import OutOfTime

RUNS, PATIENCE = 5, 120
ZAP = Path(sys.executable).with_name("zap")


def process_seconds(*arguments):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([ZAP, *arguments], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def command_seconds(case, out):
    return process_seconds("plan", case.source, "--units", case.units, "--out", out)


def api_seconds(case, out):
    start = time.process_time()
    plan(case.source, Options(units=case.units), out=out)
    return time.process_time() - start


def action_seconds(client, case, out):
    """On the clock, as the client sees it."""
    seconds, result = timed(client.plan, source=case.source, units=case.units, out=out)
    assert not result.error_code, result.error_msg
    return seconds


def paper_seconds(case):
    start = time.process_time()
    assembly = read_assembly(case.source, case.units)
    try:
        if not ForwardSearch(assembly, Deadline.after(PATIENCE)).order():
            print(f"The paper's method finds no order for {case.name}.")
    except OutOfTime:
        print(f"The paper's method runs out of time on {case.name}.")
    return time.process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("assemblies", type=Path)
    cases = [c for c in find_cases(parser.parse_args().assemblies.resolve()) if c.name in ASAP]
    rows = {case.name: [ASAP[case.name], paper_seconds(case)] for case in cases}
    with tempfile.TemporaryDirectory() as scratch:
        outs = [Path(scratch, str(run)) for run in range(RUNS)]
        for case in cases:
            rows[case.name] += [median(command_seconds(case, out) for out in outs)]
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
        with started() as (client, _, _):
            for case in cases:
                rows[case.name] += [median(action_seconds(client, case, out) for out in outs)]
        for case in cases:
            rows[case.name] += [median(api_seconds(case, out) for out in outs)]
    means = rows["Geometric mean"] = list(map(geometric_mean, zip(*rows.values(), strict=True)))
    print("| Seconds | ASAP | The paper's method | `zap plan` | Plan action | Python API |")
    print("|---" + "|--:" * 5 + "|")
    for name, seconds in rows.items():
        print(f"| {name} | {seconds[0]:.0f} | {' | '.join(f'{s:.2f}' for s in seconds[1:])} |")
    print(f"| Times as fast as ASAP | {' | '.join(f'{means[0] / s:.0f}' for s in means)} |")
    print(f"Peak memory of zap plan: {peak:.0f} MB")
    print(f"zap --help: {median(process_seconds('--help') for _ in range(RUNS)):.2f} s")


if __name__ == "__main__":
    main()
