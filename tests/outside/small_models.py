"""Real small instruction models, served on loopback by llama.cpp's `llama-server`, which must be on the PATH."""

import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

from tests.perf.measuring import ROOT, peer
from tests.support.postgres import free_port


@contextmanager
def served(name):
    """Yields the options with which `run` and `extract` reach it."""
    weights, port = ROOT / ".perf" / f"{name}.gguf", free_port()
    if not weights.exists():
        script, draft = Path(__file__).with_name("to_gguf.py"), weights.with_suffix(".part")
        subprocess.run([peer("gguf") / "python", script, f"HuggingFaceTB/{name}", draft], check=True)
        draft.rename(weights)
    options = ["--host", "127.0.0.1", "--port", str(port), "--parallel", "1", "--ctx-size", "8192", "--seed", "1"]
    with subprocess.Popen(["llama-server", "--model", weights, *options], stderr=subprocess.DEVNULL) as server:
        try:
            while not _is_ready(port):
                assert server.poll() is None, "llama-server ended"
                time.sleep(0.2)
            yield [
                "--model",
                name,
                "--base-url",
                f"http://127.0.0.1:{port}/v1",
                "--concurrency",
                1,
                "--max-tokens",
                200,
            ]
        finally:
            server.kill()


def _is_ready(port):
    with suppress(httpx.TransportError):
        return httpx.get(f"http://127.0.0.1:{port}/health").is_success
