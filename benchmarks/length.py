"""How a scan grows with the recording. It uses the paper's method, which hides the least."""

from pathlib import Path

from benchmarks.inputs import benchmark_video, paper_model
from benchmarks.measure import Row
from benchmarks.scan import timed_scan


def run(work: Path, quick: bool) -> list[Row]:
    count, model = 20 if quick else 10_000, paper_model(work)
    videos = benchmark_video(work, count), benchmark_video(work, 10 * count)
    short, long = (timed_scan(video, work, "--model", model) for video in videos)
    lengths = f"{10 * count:,} frames / {count:,}"
    return [
        Row(f"time, {lengths}", long.seconds / short.seconds, "×", "≤ 11"),
        Row(f"memory, {lengths}", long.peak_mb / short.peak_mb, "×", "≤ 1.2"),
    ]
