"""A whole scan, start-up included, against decoding and against the alternative."""

import shutil
from collections import deque
from pathlib import Path

import capsight
from benchmarks.baselines import decode_to_rgb, resnet_file, resnet_scan
from benchmarks.inputs import benchmark_video, paper_model
from benchmarks.measure import Row, Run, run_command, seconds
from capsight.parallel import default_workers


def timed_scan(recording: Path, work: Path, *options: object) -> Run:
    shutil.rmtree(work / "study", ignore_errors=True)
    return run_command("scan", recording, "--out", work / "study", *options)


def run(work: Path, quick: bool) -> list[Row]:
    count = 200 if quick else 10_000
    some = min(count, 1000)  # for what takes the same time for every frame
    video, paper = benchmark_video(work, count), ("--model", paper_model(work))
    for options in (paper, ()):  # Fill Numba's cache.
        timed_scan(benchmark_video(work, 20), work, *options)

    decoding = seconds(lambda: deque(decode_to_rgb(video), 0))
    by_paper, by_starter = timed_scan(video, work, *paper), timed_scan(video, work)
    network = resnet_file(work)
    resnet = seconds(lambda: resnet_scan(network, video, some)) * count / some
    cores = default_workers()
    rows = [
        Row("decoding a frame to RGB, on one thread", 1000 * decoding / count, "ms"),
        Row("scan, the paper's method / decoding", by_paper.seconds / decoding, "×", "≤ 1.1"),
        Row("scan, the starter model / decoding", by_starter.seconds / decoding, "×", "≤ 2.5"),
        Row("ResNet-18 / scan, the starter model", resnet / by_starter.seconds, "×", "≥ 6"),
    ]
    for name, options, every in (("paper's method", paper, by_paper), ("starter", (), by_starter)):
        alone = timed_scan(video, work, *options, "--workers", 1).seconds
        for workers in (n for n in (2, 4, 8, 16) if n <= cores):
            shared = (
                every
                if workers == cores
                else timed_scan(video, work, *options, "--workers", workers)
            )
            gain = alone / shared.seconds
            serial = (workers / gain - 1) / (workers - 1)  # by Amdahl's law
            rows += [
                Row(f"one worker / {workers}, {name}", gain, "×", "≥ 1.8" * (workers == 2)),
                Row(f"the serial share at {workers}, {name}", 100 * serial, "%", "≤ 10"),
            ]
    frames = [image.copy() for image in decode_to_rgb(video, some)]
    for name, path, scan in (("paper's method", paper[1], by_paper), ("starter", None, by_starter)):
        model = capsight.load_model(path)
        model.predict(frames[:1])
        ratio = seconds(lambda m=model: m.predict(frames)) / some / (scan.seconds / count)
        rows += [
            Row(f"predict / scan, per frame, {name}", ratio, "×", "≤ 1"),
            Row(f"memory of the scan, {name}", scan.peak_mb, "MB", "< 1,000"),
        ]
    return rows
