"""Serve SmolVLM on loopback, and plan an example with it and with the proposers that need no model.

The first run installs the server in a virtual environment of its own and downloads the weights.
With --bench, the model is scored instead: the other arguments go to `zap bench`.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
import venv
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"
PACKAGES = ["torch==2.13.0", "transformers==5.27.1", "llguidance==1.9.1", "pillow", "num2words"]
ZAP = Path(sys.executable).with_name("zap")


def install(folder: Path) -> Path:
    """Returns the server's Python."""
    python = folder / "venv" / "bin" / "python"
    if not python.with_name("pip").exists():
        venv.create(folder / "venv", with_pip=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", *PACKAGES], check=True)
    return python


@contextmanager
def serving(folder: Path) -> Iterator[dict[str, str]]:
    """Gives the environment that points ZAP at the server, with no cached answers."""
    command = [install(folder), Path(__file__).with_name("smolvlm_server.py"), MODEL]
    with (folder / "server.log").open("w") as log:
        server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True)
    try:
        if not (port := server.stdout.readline().strip()):
            sys.exit(f"The server stopped: see {log.name}")
        address = f"http://127.0.0.1:{port}/v1"
        with tempfile.TemporaryDirectory() as cache:
            yield {"OPENAI_BASE_URL": address, "OPENAI_API_KEY": "", "XDG_CACHE_HOME": cache}
    finally:
        server.kill()
        server.wait()


def plan(source: str, out: Path, options: list[str], environment: dict[str, str]) -> str:
    """Plan and check, and give a row of the table."""
    start = time.monotonic()
    command = [ZAP, "plan", source, "--out", out, "--time-limit", "3600", *options]
    subprocess.run(command, env=os.environ | environment, check=True)
    seconds = time.monotonic() - start
    subprocess.run([ZAP, "check", out], check=True)
    saved = json.loads((out / "plan.json").read_text())
    order = ", ".join(step["part"] for step in saved["steps"])
    rejected = sum(attempt["rejection"] is not None for attempt in saved["attempts"])
    return f"| {out.name} | {saved['level']} | {order} | {rejected} | {seconds:.1f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", nargs="?", default="example:lamp")
    parser.add_argument("--folder", type=Path, default=Path.home() / ".cache/zap/smolvlm")
    parser.add_argument("--bench", nargs=argparse.REMAINDER)
    args = parser.parse_args()
    folder, options = args.folder.resolve(), ["--model", "openai:SmolVLM"]
    if args.bench is not None:
        with serving(folder) as environment:
            command = [ZAP, "bench", *args.bench, *options, "--time-limit", "3600"]
            sys.exit(subprocess.run(command, env=os.environ | environment).returncode)
    rows = [
        plan(args.source, folder / "plans" / proposer, ["--proposer", proposer], {})
        for proposer in ("geometric", "random")
    ]
    with serving(folder) as environment:
        rows.append(plan(args.source, folder / "plans" / "SmolVLM", options, environment))
    print("\n| Proposer | Level | Order | Rejected | Seconds |\n|---|---|---|---|---|")
    print("\n".join(rows))


if __name__ == "__main__":
    main()
