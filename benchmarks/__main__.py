"""python -m benchmarks [NAME...] [--quick] [--work DIR]"""

import argparse
import tempfile
from importlib import import_module
from pathlib import Path

SPEED = ("scan", "kernel", "commands", "length", "formats", "page", "audit", "teaching")
SPEED += ("study_stage", "imported")
ON_REQUEST = ("accuracy", "teaching_accuracy", "ranking", "training")  # these train models


def main() -> None:
    parser = argparse.ArgumentParser(description="Print each figure beside its target.")
    parser.add_argument("names", nargs="*", help=f"of {', '.join(SPEED + ON_REQUEST)}")
    parser.add_argument("--quick", action="store_true", help="small inputs, to check that it runs")
    parser.add_argument("--work", type=Path, help="a folder that keeps the inputs between runs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work = options.work or Path(scratch)
        work.mkdir(parents=True, exist_ok=True)
        for name in options.names or SPEED:
            print(f"\n{name}\n\n| what | measured | target |\n| --- | --- | --- |", flush=True)
            for row in import_module(f"benchmarks.{name}").run(work, options.quick):
                value = f"{row.value:,.0f}" if abs(row.value) >= 100 else f"{row.value:.3g}"
                print(f"| {row.what} | {f'{value} {row.unit}'.strip()} | {row.target} |")


if __name__ == "__main__":
    main()
