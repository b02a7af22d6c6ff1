import pytest

import capsight
from capsight.errors import InputError
from capsight.reports.finishing import finish
from capsight.study.reading import edits
from capsight.study.reading.reading import Reading
from tests.evaluation.made_studies import made_study
from tests.known_study import BLEED, SPECK, ULCER, finding_at


@pytest.fixture
def read(study):
    """The bleed is accepted, a polyp added, the speck dismissed, and the ulcer left undecided."""
    bleed, speck = (finding_at(study, frame).id for frame in (BLEED, SPECK))
    with Reading(study) as reading:
        reading.add_viewed(range(30, 60))
        with reading.changing() as change:
            edits.decide(change, bleed, "accepted")
            edits.add(change, "added", 5, "polyp")
            edits.dismiss(change, [speck])
            edits.fill(change, "conclusion", "A bleed.")
        with reading.changing() as change:
            finish(change, "A. Reader")
    return study


def test_only_what_the_reader_saw_or_turned_down_is_normal(read):
    results = capsight.score(read.path, read.path)
    normal = results.frames["frame"][results.frames["truth"] == "normal"].tolist()
    assert normal == [*range(30, 40), *range(43, 50), *range(54, 60), SPECK]
    assert [(r["label"], r["found"]) for r in results.lesions] == [
        ("polyp", False),
        ("bleeding", True),
    ]
    assert results.metrics["lesions"]["false_findings_per_study"] == 1


def test_a_reading_is_the_truth_for_its_recording_under_any_name(read, tmp_path):
    fingerprint = read.record.input_fingerprint
    made_study(tmp_path / "o" / "1", "renamed.mp4", 80, [(5, 5, 5)], input_fingerprint=fingerprint)
    made_study(tmp_path / "o" / "2", read.record.input, 80)
    results = capsight.score(tmp_path / "o", read.path.parent)
    assert [(row["video"], row["found"]) for row in results.studies] == [("renamed.mp4", 1)]


def test_a_reading_that_changed_after_it_was_finished_is_refused(read):
    ulcer = finding_at(read, ULCER).id
    with Reading(read) as reading, reading.changing() as change:
        edits.decide(change, ulcer, "accepted")
    with pytest.raises(InputError, match="not finished"):
        capsight.score(read.path, read.path)
