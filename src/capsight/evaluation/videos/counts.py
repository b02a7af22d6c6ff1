"""Lesions, findings and frames, counted once by patient."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from capsight.evaluation.lesions import Froc, found_within
from capsight.evaluation.results import Records
from capsight.evaluation.roc import Codes, Floats
from capsight.evaluation.tally import Metrics, Truth

FALSE_FINDINGS = (1, 2, 5, 10, 20, 50)  # per study
AT_FALSE_FINDINGS = "sensitivity_at_false_findings"
SUMMED = (
    *("lesions", "found", "findings", "false_findings", "cleared"),
    *("frames", "unknown_frames", "frames_to_see", "frames_in_findings", "key_frames"),
)


class StudyCounts(NamedTuple):
    row: dict[str, Any]  # of `per_study`
    curve: Froc
    labels: list[Truth]  # of each lesion


class LesionTally:
    """A step down the ranking reads the next finding of every study."""

    def __init__(self, studies: Sequence[StudyCounts], patients: Codes) -> None:
        self.studies, self.groups = studies, int(patients.max()) + 1
        self.sums = {key: np.bincount(patients, [s.row[key] for s in studies]) for key in SUMMED}
        self.sums["studies"] = np.bincount(patients)
        # Only the steps at which a lesion is first met can be a best operating point.
        steps = np.unique(np.concatenate([s.curve.met for s in studies]))
        self.false = np.zeros((len(steps), self.groups))
        classes = sorted({label for s in studies for labels in s.labels for label in labels})
        self.lesions = {name: np.zeros(self.groups) for name in (None, *classes)}
        self.found = {name: np.zeros_like(self.false) for name in self.lesions}
        for (_, curve, labels), patient in zip(studies, patients, strict=True):
            self.false[:, patient] += _after(curve.false, steps)
            for name in {None}.union(*labels):
                met = curve.met[[name in (None, *each) for each in labels]]
                self.lesions[name][patient] += len(met)
                self.found[name][:, patient] += _after(Froc(met, curve.false).found, steps)
        sick = self.sums["lesions"] > 0
        normal = ~sick & (self.sums["unknown_frames"] == 0)
        self.patients = {
            "with_lesions": sick,
            "found": self.sums["found"] > 0,
            "all_found": sick & (self.sums["found"] == self.sums["lesions"]),
            "normal": normal,
            "cleared": normal & (self.sums["cleared"] == self.sums["studies"]),
        }

    @property
    def one_group(self) -> list[tuple[str, ...]]:
        lone = [name for name, counts in self.lesions.items() if np.count_nonzero(counts) < 2]
        keys: list[tuple[str, ...]] = [("lesions", "per_class", name) for name in lone if name]
        if None in lone:
            keys += [("lesions", "sensitivity"), ("lesions", AT_FALSE_FINDINGS)]
            keys += [("patients", "sensitivity")]
        return keys + [("patients", "specificity")] * int(self.patients["normal"].sum() < 2)

    def metrics(self, weights: Floats) -> Metrics:
        sums = {key: values @ weights for key, values in self.sums.items()}
        patients = {key: values @ weights for key, values in self.patients.items()}
        false = self.false @ weights

        def sensitivities(name: str | None) -> Metrics:
            found, lesions = self.found[name] @ weights, self.lesions[name] @ weights
            return {
                "sensitivity": found.max(axis=0, initial=0) / lesions,
                AT_FALSE_FINDINGS: {
                    str(allowed): found_within(found, false, allowed * sums["studies"]) / lesions
                    for allowed in FALSE_FINDINGS
                },
            }

        with np.errstate(all="ignore"):
            return {
                "lesions": {
                    "false_findings_per_study": sums["false_findings"] / sums["studies"],
                    **sensitivities(None),
                    "per_class": {name: sensitivities(name) for name in self.lesions if name},
                },
                "patients": {
                    "sensitivity": patients["found"] / patients["with_lesions"],
                    "specificity": patients["cleared"] / patients["normal"],
                },
                "frames_to_see": {
                    "share": sums["frames_to_see"] / sums["frames"],
                    "in_findings": sums["frames_in_findings"] / sums["frames"],
                    "key_frames": sums["key_frames"] / sums["frames"],
                },
            }

    def with_counts(self, metrics: Metrics) -> Metrics:
        """The estimates, with the counts behind them and the FROC."""

        def counts(name: str | None) -> Metrics:
            found = self.found[name][-1:].sum()
            return {"n": int(self.lesions[name].sum()), "found": int(found)}

        lesions = metrics["lesions"]
        classes = {name: counts(name) | each for name, each in lesions["per_class"].items()}
        patients = {key: int(values.sum()) for key, values in self.patients.items()}
        return {
            "lesions": counts(None) | lesions | {"per_class": classes, "froc": self.froc()},
            "patients": {"n": self.groups, **patients, **metrics["patients"]},
            "frames_to_see": metrics["frames_to_see"],
        }

    def froc(self) -> Records:
        curves, lesions = [study.curve for study in self.studies], int(self.sums["lesions"].sum())
        steps = np.arange(max(len(curve.false) for curve in curves))
        found = np.sum([_after(curve.found, steps) for curve in curves], axis=0)
        false = np.sum([_after(curve.false, steps) for curve in curves], axis=0) / len(curves)
        return [
            {"sensitivity": met / lesions if lesions else None, "false_findings_per_study": wrong}
            for met, wrong in zip(found.tolist(), false.tolist(), strict=True)
        ]


def _after(counts: Codes, steps: Codes) -> Codes:
    """A list that has ended keeps its last count."""
    return np.append(0, counts).take(steps + 1, mode="clip")
