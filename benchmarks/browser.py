"""The reading page in Chromium, for its benchmark and its tests."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

FLAGS = (
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
)


def find_chromium() -> str | None:
    return shutil.which("chromium")


@contextmanager
def chromium() -> Iterator[Browser]:
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=find_chromium(), args=FLAGS) as browser,
    ):
        yield browser


@contextmanager
def reviewing(study: Path) -> Iterator[tuple[str, subprocess.Popen[str]]]:
    """Run `capsight review`, and yield the address that it prints, and its process."""
    call = [sys.executable, "-m", "capsight", "review", str(study), "--no-browser"]
    with subprocess.Popen(call, stdout=subprocess.PIPE, encoding="utf-8") as server:
        try:
            address = server.stdout.readline().strip()
            if not address:
                raise RuntimeError(f"{call} printed no address")
            yield address, server
        finally:
            server.kill()
