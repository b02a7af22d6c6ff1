"""Set up capsight in .venv beside this file, then run it. It needs only Python.

`python run.py demo` runs a capsight command, here `demo`.
`python run.py test` runs the linters and the tests.
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
CHECKS = (["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"])


def install(extras: str = "") -> None:
    """Only when the dependencies have changed."""
    digest = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + extras.encode()).hexdigest()
    stamp = ENVIRONMENT / f"installed-{digest[:16]}"
    if not stamp.exists():
        print(f"Installing into {ENVIRONMENT}. This takes a few minutes, once.", file=sys.stderr)
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
        run([PROGRAMS / "python", "-m", "pip", "install", "--quiet", "-e", f".{extras}"], ROOT)
        stamp.touch()


def run(call: list[Path | str], folder: Path | None = None) -> None:
    with subprocess.Popen(call, cwd=folder) as process:
        while process.returncode is None:
            try:
                process.wait()
            except KeyboardInterrupt:  # The program hears Ctrl+C too, and needs time to save.
                continue
    if process.returncode:
        sys.exit(process.returncode)


def main(arguments: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("capsight needs Python 3.11 or later.")
    if arguments[:1] == ["test"]:
        install("[dev,cluster,train]")
        for program, *options in (*CHECKS, ["pytest", *arguments[1:]]):
            run([PROGRAMS / program, *options], ROOT)
    else:
        install()
        run([PROGRAMS / "capsight", *arguments])


if __name__ == "__main__":
    main(sys.argv[1:])
