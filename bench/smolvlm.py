"""Serve SmolVLM on loopback, and plan an example with it and with the proposers that need no model.

The first run installs the server in a virtual environment of its own and downloads 1 GB of weights.
"""

import argparse
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
import venv
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

MODEL = "HuggingFaceTB/SmolVLM-500M-Instruct"
PACKAGES = ["torch==2.13.0", "transformers[serving]==5.27.1", "pillow", "num2words"]
ZAP = Path(sys.executable).with_name("zap")


def install(folder: Path) -> Path:
    """Returns the folder of the server's programs. The model goes in `folder`/SmolVLM."""
    programs, model = folder / "venv" / "bin", folder / "SmolVLM"
    if not (programs / "transformers").exists():
        venv.create(programs.parent, with_pip=True)
        subprocess.run([programs / "pip", "install", "--quiet", *PACKAGES], check=True)
    if not (model / "model.safetensors").exists():
        download = [programs / "hf", "download", MODEL, "--exclude", "onnx/*", "--local-dir", model]
        subprocess.run(download, check=True)
    # Splitting makes each picture 17 pictures.
    settings = model / "preprocessor_config.json"
    settings.write_text(
        json.dumps(json.loads(settings.read_text()) | {"do_image_splitting": False})
    )
    return programs


@contextmanager
def serving(folder: Path) -> Iterator[str]:
    """Gives the server's address."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        host, port = free.getsockname()
    command = [install(folder) / "transformers", "serve", "SmolVLM", "--dtype", "float32"]
    command += ["--host", host, "--port", str(port)]
    with (folder / "server.log").open("w") as log:
        server = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
    try:
        while not listening(host, port):
            if server.poll() is not None:
                sys.exit(f"The server stopped: see {log.name}")
            time.sleep(0.5)
        yield f"http://{host}:{port}/v1"
    finally:
        server.kill()
        server.wait()


def listening(host: str, port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((host, port)) == 0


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
    args = parser.parse_args()
    folder = args.folder.resolve()
    rows = [
        plan(args.source, folder / "plans" / proposer, ["--proposer", proposer], {})
        for proposer in ("geometric", "random")
    ]
    with serving(folder) as address, tempfile.TemporaryDirectory() as cache:
        environment = {"OPENAI_BASE_URL": address, "OPENAI_API_KEY": "", "XDG_CACHE_HOME": cache}
        options = ["--model", "openai:SmolVLM"]
        rows.append(plan(args.source, folder / "plans" / "SmolVLM", options, environment))
    print("\n| Proposer | Level | Order | Rejected | Seconds |\n|---|---|---|---|---|")
    print("\n".join(rows))


if __name__ == "__main__":
    main()
