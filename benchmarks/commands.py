"""Each command that no other benchmark times, start-up included, from a warm cache."""

import shutil
from collections import deque
from pathlib import Path

import numpy as np

import capsight
from benchmarks.baselines import decode_to_rgb
from benchmarks.inputs import benchmark_video
from benchmarks.measure import DATA, Row, run_command, seconds
from benchmarks.scan import timed_scan
from capsight.files import write_csv


def run(work: Path, quick: bool) -> list[Row]:
    out = work / "commands"
    shutil.rmtree(out, ignore_errors=True)
    image, clip = min((DATA / "pillcam-576").glob("*.*g")), DATA / "video" / "capsule-clip.mp4"
    table = DATA / ("bleeding.csv" if quick else "four-class.csv")
    challenge = DATA / "capsule-vision-2024"
    answers = challenge / "winner_predictions.xlsx", "--truth", challenge / "test_data.xlsx"
    entries = answers[0], challenge / "other_team_predictions.xlsx"
    one_image = min(timed_scan(image, work).seconds for _ in range(3))
    rows = [
        Row("--help", min(run_command("--help").seconds for _ in range(3)), "s", "≤ 0.3"),
        Row("scan of one image", one_image, "s", "≤ 1.5"),
    ]
    study = out / "study"
    for what, call, target in (
        ("info", (), ""),
        ("demo", ("--out", out / "demo"), ""),
        ("scan of the 249-frame clip", (clip, "--out", study, "--masks"), ""),
        ("report of it, as PDF", (study, "--out", out / "report.pdf"), ""),
        ("export of it", (study, "--out", out / "scores.xlsx", "--format", "capsule-vision"), ""),
        ("batch of it and 20 images", (clip, image.parent, "--out", out / "batch"), ""),
        (f"train on {table.name}", (table, "--out", out / "model"), "≤ 120"),
        ("evaluate of that model", (table, "--model", out / "model", "--out", out / "test"), ""),
        ("score of a challenge entry", answers, ""),
        ("compare of it and another", (*entries, *answers[1:], "--out", out / "compared"), ""),
    ):
        rows.append(Row(what, run_command(what.split()[0], *call).seconds, "s", target))
    rows += _whole_study(work, out, 200 if quick else 10_000)
    for size in (224, 336):
        video = benchmark_video(work, 100 if quick else 2000, size)
        decoding = seconds(lambda v=video: deque(decode_to_rgb(v), 0))
        ratio = timed_scan(video, work).seconds / decoding
        rows.append(Row(f"scan of a short {size} px video / decoding", ratio, "×"))
    return rows


def _whole_study(work: Path, out: Path, count: int) -> list[Row]:
    """Two tables of random scores, made into studies, scored and compared."""
    video, truth = benchmark_video(work, count), out / "truth.csv"
    lesions = [(video.name, first, first + 9, "ulcer") for first in range(0, count, 100)]
    write_csv(truth, ["video", "first_frame", "last_frame", "label"], lesions)
    for seed, name in enumerate("ab"):
        scores = np.random.default_rng(seed).random(count) ** 30
        write_csv(out / f"{name}.csv", ["frame", "score_ulcer"], enumerate(scores.tolist()))
    a, b = out / "a", out / "b"
    calls = {
        "scan --scores": (
            (video, "--scores", out / "a.csv", "--out", a),
            lambda: capsight.scan(video, b, scores=out / "b.csv"),
        ),
        "score": ((a, "--truth", truth), lambda: capsight.score(b, truth)),
        "compare": (
            (a, b, "--truth", truth, "--out", out / "studies-compared"),
            lambda: capsight.compare([a, b], truth=truth),
        ),
    }
    rows = []
    for what, (call, function) in calls.items():
        rows += [
            Row(f"{what}, {count:,} frames", run_command(what.split()[0], *call).seconds, "s"),
            Row("the same from Python", seconds(function), "s"),
        ]
    return rows
