"""Pairing studies with their truth, in whichever form it is given."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypeVar

from capsight.datasets.faults import repeat_faults
from capsight.datasets.label_table import COLUMNS
from capsight.datasets.layouts import OWN_NAMES
from capsight.datasets.locating import entries
from capsight.datasets.reading import read_datasets
from capsight.datasets.sample import Sample
from capsight.datasets.table import NoHeader, Row, refuse_faults
from capsight.errors import InputError, some
from capsight.evaluation.videos.naming import names_by_study, recording_name
from capsight.evaluation.videos.published import IMAGE_KINDS, places, sample_marks
from capsight.evaluation.videos.reading import reading_marks
from capsight.evaluation.videos.table import marks_of, truth_rows
from capsight.evaluation.videos.truth import Mark, VideoTruth
from capsight.frames.limits import MAX_FRAMES
from capsight.labels import letters
from capsight.study.folder import Study
from capsight.study.reading.examples import open_studies
from capsight.study.record import RECORD_FILE

Labelled = TypeVar("Labelled", Mark, Sample)

NO_VIDEOS = (
    "The truth for videos needs the columns `video`, `label`, and either `first_frame` and "
    "`last_frame`, or `frame`."
)
READING = (
    "The truth is a reading. Its lesions were found with a model's help, which flatters that model."
)


class PairedVideo(NamedTuple):
    study: Study
    truth: VideoTruth


@dataclass
class PairedVideos:
    videos: list[PairedVideo] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)  # notes that make the result incomplete
    notes: list[str] = field(default_factory=list)
    own_names: dict[str, str] = field(default_factory=dict)  # of a published set's classes


def studies_in(paths: Iterable[Path]) -> list[Study]:
    """Each path is a study, or a folder of them. Anything else holds none."""
    return open_studies(
        folder
        for path in filter(Path.is_dir, paths)
        for folder in ([path] if (path / RECORD_FILE).is_file() else entries(path))
        if folder.is_dir() and (folder / RECORD_FILE).is_file()
    )


@dataclass
class GivenTruth:
    """What `--truth` names."""

    path: Path
    own_classes: bool = False

    @cached_property
    def samples(self) -> list[Sample]:
        once: dict[str, Sample] = {}
        refuse_faults(self.path, repeat_faults(self._listed, once))
        return list(once.values())

    @cached_property
    def _listed(self) -> list[Sample]:
        return read_datasets([self.path], need_frames=False, own_classes=self.own_classes)

    @cached_property
    def _rows(self) -> list[Row]:
        try:
            return truth_rows(self.path) if self.path.is_file() else []
        except NoHeader:
            return []

    def paired(self, studies: Sequence[Study]) -> PairedVideos | None:
        """None where the truth lists images by their paths, and the predictions are of those."""
        images = all(study.record.kind in IMAGE_KINDS for study in studies)
        readings, marks = studies_in([self.path]), self._marks(images)
        if (readings or marks) and not studies:
            raise InputError(
                f"{self.path} is the truth for whole recordings, so name their studies. "
                "`capsight scan --scores` makes a study from a table of predictions."
            )
        if readings:
            return self._with_readings(studies, readings)
        if marks:
            return self._with_marks(studies, marks)
        try:
            videos = _by_video(s for s in self._listed if s.video and s.frame is not None)
        except NoHeader as error:
            if images:
                raise
            raise InputError(f"{self.path}: found no header row. {NO_VIDEOS}") from error
        if images and not any(names_by_study(self.path, videos, studies)):
            return None
        if not videos:
            raise InputError(f"{self.path} lists images, and names no video. {NO_VIDEOS}")
        return self._with_samples(studies, videos)

    def _marks(self, images: bool) -> list[Mark]:
        rows = self._rows
        columns = {letters(name) for row in rows[:1] for name in row.cells}
        if columns & set(map(letters, ("path", *COLUMNS["path"]))) and "firstframe" not in columns:
            rows = [] if images or "frame" not in columns else rows  # a dataset, grouped by video
        return marks_of(self.path, rows)

    def _with_marks(self, studies: Sequence[Study], marks: Sequence[Mark]) -> PairedVideos:
        videos = _by_video(marks)
        named = names_by_study(self.path, videos, studies)
        each = [[mark for name in names for mark in videos[name]] for names in named]
        return self._checked(studies, named, each, videos)

    def _with_samples(
        self, studies: Sequence[Study], videos: dict[str, list[Sample]]
    ) -> PairedVideos:
        named, each, absent = names_by_study(self.path, videos, studies), [], list[str]()
        for study, names in zip(studies, named, strict=True):
            samples = [sample for name in names for sample in videos[name]]
            frames = places(study, samples)
            absent += (s.name for s, frame in zip(samples, frames, strict=True) if frame is None)
            each.append(list(sample_marks(samples, frames)))
        paired = self._checked(studies, named, each, videos)
        paired.own_names = OWN_NAMES.get(self._listed[0].source or "", {})
        if absent:
            paired.left_out.append(f"Labelled frames that were not scanned: {some(absent)}.")
        return paired

    def _with_readings(self, studies: Sequence[Study], readings: Sequence[Study]) -> PairedVideos:
        """By the recording's content, whatever it is called."""
        finished = {r.path: marks for r in readings if (marks := reading_marks(r)) is not None}
        unfinished = [str(r.path) for r in readings if r.path not in finished]
        if not finished:
            raise InputError(
                f"{some(unfinished)}: the reading is not finished, or has changed since. Finish "
                "its report in `capsight review`."
            )
        read = _by_content([r for r in readings if r.path in finished], "readings")
        found = [read.get(content) for content in _by_content(studies, "scans")]
        named = [[str(r.path)] if r else [] for r in found]
        each = [finished[r.path] if r else [] for r in found]
        paired = self._checked(studies, named, each, map(str, finished))
        paired.notes.append(READING)
        if unfinished:
            paired.left_out.append(f"Unfinished readings are left out: {some(unfinished)}.")
        return paired

    def _checked(
        self,
        studies: Sequence[Study],
        named: Sequence[Sequence[str]],
        marks: Sequence[Sequence[Mark]],
        videos: Iterable[str],
    ) -> PairedVideos:
        paired, unnamed, taken = PairedVideos(), [], {name for names in named for name in names}
        for study, names, own in zip(studies, named, marks, strict=True):
            if names:
                truth = VideoTruth(names[0], own, study.record.frames)
                paired.videos.append(PairedVideo(study, truth))
            else:
                unnamed.append(recording_name(study))
        unscanned = [name for name in videos if name not in taken]
        if not paired.videos:
            raise InputError(
                f"{self.path} is the truth for {some(unscanned)}, but the studies are of "
                f"{some(unnamed)}. Give the truth for these recordings."
            )
        refuse_faults(self.path, (f for s, t in paired.videos for f in t.faults(_most_frames(s))))
        if unnamed:
            paired.left_out.append(
                f"No truth for the studies of {some(unnamed)}, so the figures leave them out. A "
                "video with no lesion needs a row with the label `normal`."
            )
        if unscanned:
            paired.left_out.append(f"No study of {some(unscanned)}. The figures leave them out.")
        return paired


def _by_video(rows: Iterable[Labelled]) -> dict[str, list[Labelled]]:
    videos = defaultdict(list)
    for row in rows:
        videos[row.video or ""].append(row)
    return videos


def _by_content(studies: Sequence[Study], kind: str) -> dict[str, Study]:
    found: dict[str, Study] = {}
    for study in studies:
        if (first := found.setdefault(study.record.input_fingerprint, study)) is not study:
            raise InputError(f"{first.path} and {study.path} are {kind} of one recording. Use one.")
    return found


def _most_frames(study: Study) -> int:
    record = study.record
    broken_off = not record.finished or any(gap.last_frame is None for gap in record.gaps)
    return MAX_FRAMES if broken_off else record.frames
