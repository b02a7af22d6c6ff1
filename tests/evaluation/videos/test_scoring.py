import json
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import capsight
from capsight.errors import InputError
from capsight.evaluation.metrics import intervals, measure, resamples
from capsight.frames.source import Gap
from tests.evaluation.made_studies import made_study

PATIENTS = "video,first_frame,last_frame,label,patient"


def test_a_scanned_video_is_scored_by_frame_lesion_and_patient(study, tmp_path, command):
    truth = tmp_path / "truth.csv"
    rows = "private,20,24,bleeding\nprivate,50,53,ulcer\nprivate,40,41,ulcer"
    truth.write_text(f"video,first_frame,last_frame,label\n{rows}", encoding="utf-8")
    metrics = json.loads(command("score", study.path, "--truth", truth, "--json").stdout)
    lesions = metrics["lesions"]
    assert (lesions["n"], lesions["found"], lesions["false_findings_per_study"]) == (3, 2, 1)
    assert lesions["froc"][-1] == {"sensitivity": 2 / 3, "false_findings_per_study": 1}
    assert (metrics["n"], metrics["unreadable"], metrics["accuracy"]) == (80, 3, 76 / 80)
    assert metrics["frames_to_see"] == {
        "share": 13 / 80,
        "in_findings": 10 / 80,
        "key_frames": 3 / 80,
    }
    assert "Lesions: 3 (2 found)" in command("score", study.path, "--truth", truth).stdout


def test_a_step_down_the_ranking_reads_the_next_finding_of_every_study(made, scored):
    made("a.mp4", 100, [(n, n, n) for n in (1, 50, 60, 70, 80, 10)])
    made("b.mp4", 100, [(50, 50, 50), (1, 1, 1)])
    results = scored("a,0,1,ulcer\na,10,11,bleeding\nb,0,1,ulcer\nb,90,91,ulcer")
    points = [(p["sensitivity"], p["false_findings_per_study"]) for p in results.froc]
    assert points == [(0.25, 0.5), (0.5, 1), (0.5, 1.5), (0.5, 2), (0.5, 2.5), (0.75, 2.5)]
    lesions = results.metrics["lesions"]
    assert [lesions["sensitivity_at_false_findings"][n] for n in "125"] == [0.5, 0.5, 0.75]
    bleeding = lesions["per_class"]["bleeding"]
    assert (bleeding["found"], bleeding["sensitivity_at_false_findings"]["2"]) == (1, 0)
    assert results.metrics["intervals"]["lesions"]["per_class"]["bleeding"]["sensitivity"] is None


def test_a_patient_is_found_by_any_video_and_cleared_only_by_all(made, scored):
    for video, findings in zip(
        "abcdef", ([(1, 1, 1)], [], [(9, 9, 9)], [], [(9, 9, 9)], []), strict=True
    ):
        made(f"{video}.mp4", 10, findings)
    rows = "a,1,2,ulcer,1\nb,1,2,ulcer,1\nc,1,2,ulcer,2\nd,,,normal,3\ne,,,normal,3\nf,,,normal,"
    assert scored(rows, PATIENTS).metrics["patients"] == {
        **{"n": 4, "with_lesions": 2, "found": 1, "all_found": 0, "normal": 2, "cleared": 1},
        **{"sensitivity": 0.5, "specificity": 0.5},
    }


@pytest.mark.parametrize("record", [{"finished": False}, {"gaps": (Gap(10, None, "cut"),)}])
def test_what_a_scan_did_not_read_is_neither_found_nor_normal(made, scored, record):
    made("a.mp4", 10, **record)
    made("b.mp4", 10, **record)
    metrics = scored("a,15,19,ulcer\nb,,,normal").metrics
    assert (metrics["n"], metrics["unreadable"], metrics["accuracy"]) == (30, 10, 20 / 30)
    assert (metrics["lesions"]["sensitivity"], metrics["patients"]["cleared"]) == (0, 0)
    assert not metrics["complete"] and "unfinished" in metrics["notes"][0]


def test_a_black_video_clears_no_patient(made, scored):
    made("a.mp4", np.full((10, 2), np.nan))
    metrics = scored("a,,,normal").metrics
    assert (metrics["accuracy"], metrics["patients"]["specificity"]) == (0, 0)
    assert (metrics["frames_to_see"]["share"], metrics["lesions"]["sensitivity"]) == (1, None)


def test_a_synonym_of_the_models_class_is_that_class(made, scored):
    made("a.mp4", [[0.9], [0.1]], diseases=["tumor"])
    assert scored("a,0,0,Polyp").metrics["per_class"]["polyp"]["auc"] == 1


@given(st.integers(0, 10_000))
def test_the_counts_by_patient_give_what_the_frames_and_lesions_themselves_do(seed):
    rng, rows, hits = np.random.default_rng(seed), [PATIENTS], []
    with tempfile.TemporaryDirectory() as name:
        for video in range(5):
            scores = rng.random((30, 2)).round(1) * rng.choice([1, 1, 1, np.nan], (30, 1))
            first, key = rng.integers(20, size=2).tolist()
            made_study(Path(name, str(video)), f"{video}.avi", scores, [(key, key, key)])
            rows.append(
                f"{video},{first},{first + 9},{rng.choice(['ulcer', 'worms'])},{video // 2}"
            )
            hits.append(first <= key <= first + 9)
        Path(name, "truth.csv").write_text("\n".join(rows), encoding="utf-8")
        results = capsight.score(name, Path(name, "truth.csv"))
        frames, metrics = results.frames, results.metrics
    scores = {"ulcer": frames["score_ulcer"], "normal": -frames["abnormality"]}
    columns = frames["truth"], frames["label"], scores
    assert (expected := measure(*columns)) == {key: metrics[key] for key in expected}
    assert intervals(*columns, frames["patient"]).items() <= metrics["intervals"].items()
    drawn = [np.average(hits, weights=weights) for weights in resamples(np.arange(5) // 2)]
    interval = metrics["intervals"]["lesions"]["sensitivity"]
    assert interval == pytest.approx(np.percentile(drawn, [2.5, 97.5]))


def test_folders_of_images_are_still_paired_by_their_paths(study_of, draw, tmp_path):
    kinds = {"a": ["normal", "bleeding"], "b": ["ulcer", "normal"]}
    studies = [study_of([draw(k, 1)[0] for k in each], name) for name, each in kinds.items()]
    rows = [f"{n}-frames/{i}.png,{k}" for n, each in kinds.items() for i, k in enumerate(each)]
    (truth := tmp_path / "t.csv").write_text("\n".join(["path,label", *rows]), encoding="utf-8")
    metrics = capsight.score(studies, truth).metrics
    assert (metrics["n"], metrics["accuracy"], "lesions" in metrics) == (4, 1, False)
    truth.write_text("video,frame,label\na-frames,1,bleeding\nB-frames,0,ulcer", encoding="utf-8")
    assert capsight.score(studies, truth).metrics["lesions"]["found"] == 2
    with pytest.raises(InputError, match="scan --scores"):
        capsight.score(studies[0].path / "frames.csv", truth)
