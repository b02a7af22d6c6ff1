"""The metrics of studies that are paired with their truth."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from capsight.datasets.folds import group_codes
from capsight.datasets.predictions import SCORE, normal_score
from capsight.detector import NORMAL
from capsight.errors import InputError, some
from capsight.evaluation.lesions import covered, froc
from capsight.evaluation.results import Columns, Records
from capsight.evaluation.tally import CodedFrames, Metrics, Tally
from capsight.evaluation.videos.counts import LesionTally, StudyCounts
from capsight.evaluation.videos.naming import recording_name
from capsight.evaluation.videos.pairing import PairedVideo, PairedVideos
from capsight.labels import class_meant
from capsight.study.stretches import runs_of
from capsight.study.table import UNREADABLE_CODE, labels_by_code


class ScoredVideos:
    """One study's frames are in memory at a time."""

    def __init__(self, paired: PairedVideos) -> None:
        self.paired, self.videos = paired, (videos := paired.videos)
        self.complete = not paired.left_out and all(study.complete for study, _ in videos)
        self.patients = group_codes([truth.patient for _, truth in videos])
        self.classes = sorted({mark.label for _, truth in videos for mark in truth.diseased})
        diseases = {disease for study, _ in videos for disease in study.diseases}
        self.class_of = {
            name: class_meant(name, self.classes, paired.own_names) for name in diseases
        }
        self.diseases = sorted(set(self.class_of.values()) - {NORMAL})

    @cached_property
    def frame_tally(self) -> Tally:
        if not any(s.row["frames"] > s.row["unknown_frames"] for s in self.lesion_tally.studies):
            raise InputError("The truth says nothing of any frame. Label some, or read the study.")
        return Tally((frames for *_, frames in self._known_frames()), self.lesion_tally.groups)

    @cached_property
    def lesion_tally(self) -> LesionTally:
        return LesionTally(list(map(_counts, self.videos)), self.patients)

    def details(self) -> Metrics:
        rows = [study.row for study in self.lesion_tally.studies]
        return {"per_study": rows, "per_lesion": self._per_lesion()}

    def _per_lesion(self) -> Records:
        return [
            {
                **{key: row[key] for key in ("study", "video", "patient")},
                "lesion": lesion.name,
                "label": "; ".join(lesion.labels),
                "first_frame": lesion.ranges[0][0],
                "last_frame": max(last for _, last in lesion.ranges),
                "found": met < row["findings"],
                "rank": met + 1 if met < row["findings"] else None,
            }
            for (_, truth), (row, curve, _) in zip(
                self.videos, self.lesion_tally.studies, strict=True
            )
            for lesion, met in zip(truth.lesions, curve.met.tolist(), strict=True)
        ]

    def frame_columns(self) -> Columns:
        parts = [
            {
                "video": np.full(len(known), recording_name(study), object),
                "patient": np.full(len(known), truth.patient, object),
                "frame": known,
                "truth": np.array(list(map("; ".join, frames.truths)), object)[frames.truth],
                "label": np.array(frames.labels, object)[frames.label],
                "abnormality": np.negative(frames.scores[NORMAL]),
                **{SCORE + name: frames.scores[name] for name in self.diseases},
            }
            for (study, truth), known, frames in self._known_frames()
        ]
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    def left_out(self) -> list[str]:
        return self.paired.left_out

    def notes(self) -> Iterator[str]:
        yield from self.paired.notes
        rows = [study.row for study in self.lesion_tally.studies]
        if broken := [row["video"] for row in rows if not row["complete"]]:
            yield (
                f"Scans that are unfinished or have gaps: {some(broken)}. Labelled frames that "
                "they did not read count as unreadable, and their lesions as missed. Their false "
                "findings are too few."
            )
        if unknown := sum(row["unknown_frames"] for row in rows):
            yield (
                f"The truth says nothing of {unknown:,} of the {sum(r['frames'] for r in rows):,} "
                "frames. A finding that touches one is not counted as false, so there may be many "
                "more false findings."
            )
        if untaught := sorted(set(self.classes) - set(self.diseases)):
            yield (
                f"The model was never taught {some(untaught)}. Those frames count as mistakes, "
                "except in `any lesion`, and the AUC is over the other classes. A lesion is found "
                "under any label."
            )
        if (models := len({study.record.model_fingerprint for study, _ in self.videos})) > 1:
            yield f"The studies were scanned by {models} different models."

    def _known_frames(self) -> Iterator[tuple[PairedVideo, np.ndarray, CodedFrames]]:
        for video, patient in zip(self.videos, self.patients, strict=True):
            study, (truths, codes) = video.study, video.truth.coded()
            if not len(known := np.flatnonzero(codes >= 0)):
                continue
            code, abnormality, scores = (
                _column(video, name)[known] for name in ("code", "abnormality", "scores")
            )
            named = tuple(self.class_of[disease] for disease in study.diseases)
            labels = labels_by_code(named)
            by_class = {
                name: scores[:, np.equal(named, name)].sum(axis=1) + 0 * abnormality
                for name in self.diseases
            }
            by_class[NORMAL] = normal_score(abnormality)
            label, group = code.astype(np.intp) % len(labels), np.full(len(known), patient)
            yield video, known, CodedFrames(truths, codes[known], labels, label, by_class, group)


def _column(video: PairedVideo, name: str) -> np.ndarray:
    """Frames that the scan did not reach are unreadable."""
    values = video.study.column(name)
    rest = video.truth.frames - len(values), *values.shape[1:]
    return np.concatenate([values, np.full(rest, UNREADABLE_CODE if name == "code" else np.nan)])


def _counts(video: PairedVideo) -> StudyCounts:
    study, truth = video
    findings = [(f.first_frame, f.last_frame, f.key_frame) for f in study.findings()]
    unknown, unread = truth.coded()[1] < 0, _column(video, "code") == UNREADABLE_CODE
    curve = froc(findings, [lesion.ranges for lesion in truth.lesions], runs_of(unknown))
    listed = covered([finding[:2] for finding in findings], truth.frames)
    row = {
        "study": str(study.path),
        "video": recording_name(study),
        "patient": truth.patient,
        "complete": study.complete,
        "lesions": curve.lesions,
        "found": int((curve.met < len(findings)).sum()),
        "findings": len(findings),
        "false_findings": int(curve.false.max(initial=0)),
        "cleared": study.complete and not findings and bool(unread.mean() <= 0.5),
        "frames": truth.frames,
        "unknown_frames": int(unknown.sum()),
        "unreadable_frames": int(unread.sum()),
        "frames_in_findings": int(listed.sum()),
        "frames_to_see": int((listed | unread).sum()),
        "key_frames": len({key for *_, key in findings}),
    }
    return StudyCounts(row, curve, [lesion.labels for lesion in truth.lesions])
