"""What `evaluate` and `score` return. Each table goes into `pandas.DataFrame` as it is."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from capsight.evaluation.tally import Metrics

Records = list[dict[str, Any]]
Columns = dict[str, Any]


@dataclass(repr=False)
class Results:
    metrics: Metrics  # as in metrics.json
    _frames: Callable[[], Columns] = field(compare=False)

    @cached_property
    def frames(self) -> Columns:
        """Each scored frame, with its truth and its prediction."""
        return self._frames()

    @property
    def classes(self) -> Records:
        intervals = (self.metrics["intervals"] or {}).get("per_class", {})
        rows = []
        for name, each in self.metrics["per_class"].items():
            row = {"class": name, "n": each["n"]}
            for key in (key for key in each if key != "n"):
                row |= with_bounds(key, each[key], intervals.get(name, {}).get(key))
            rows.append(row)
        return rows

    @property
    def studies(self) -> Records:
        return self.metrics.get("per_study", [])

    @property
    def lesions(self) -> Records:
        return self.metrics.get("per_lesion", [])

    @property
    def froc(self) -> Records:
        return self.metrics.get("lesions", {}).get("froc", [])


def with_bounds(name: str, value: float | None, bounds: list[float] | None) -> Columns:
    low, high = bounds or (None, None)
    return {name: value, f"{name}_low": low, f"{name}_high": high}
