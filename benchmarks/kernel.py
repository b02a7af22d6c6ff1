"""The paper's features on one core: by frame size, bank size, color space and PDF.

Each kernel first sees 40 frames, as at the start of a scan, and is timed on 40 others.
"""

from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.baselines import decode_to_rgb, matrix_features
from benchmarks.inputs import benchmark_frames, benchmark_video
from benchmarks.measure import DATA, Row, seconds
from capsight.datasets.reading import read_datasets
from capsight.frames.field_of_view import field_of_view
from capsight.frames.view import Image
from capsight.mlda.color_spaces import COLOR_SPACES
from capsight.mlda.kernel import Kernel
from capsight.mlda.pdfs import PDFS
from capsight.mlda.training import bank_from_samples


def per_frame(kernel: Kernel, images: list[Image]) -> float:
    frames = [(image, field_of_view(image)) for image in images]
    for frame in frames[::2]:
        kernel.features(*frame)
    return seconds(lambda: [kernel.features(*frame) for frame in frames[1::2]]) / len(frames[1::2])


def against_matrices(what: str, kernel: Kernel, images: list[Image], target: str = "") -> Row:
    frames = [(image, field_of_view(image)) for image in images[1::10]]
    ours = per_frame(kernel, images)
    theirs = seconds(lambda: [matrix_features(kernel.bank, *frame) for frame in frames], 2)
    difference = matrix_features(kernel.bank, *frames[0]) - kernel.features(*frames[0])
    assert np.median(np.abs(difference)) < 0.01, "the baseline computes something else"
    return Row(f"matrix products / kernel, {what}", theirs / len(frames) / ours, "×", target)


def run(work: Path, quick: bool) -> list[Row]:
    count, samples = 8 if quick else 80, read_datasets([DATA / "four-class.csv"])
    images = [image.copy() for image in decode_to_rgb(benchmark_video(work, 200), count)]
    bank = bank_from_samples(samples, color_space="rgb")
    with threadpool_limits(1):
        rows = [against_matrices("576 px, 126 models", Kernel(bank), images, "≥ 25")]
        for size in (10, 500):
            kernel = Kernel(bank_from_samples(samples, color_space="rgb", size=size))
            rows.append(against_matrices(f"{size} models", kernel, images))
        for what, frames in {
            "224 px": benchmark_frames(count, 224),
            "336 px": benchmark_frames(count, 336),
            "noisy frames": benchmark_frames(count, noise=12),
        }.items():
            rows.append(against_matrices(what, Kernel(bank), list(frames)))
        times = {}
        for space in COLOR_SPACES:
            bank = bank_from_samples(samples, color_space=space)
            times |= {(space, pdf): per_frame(Kernel(bank, pdf), images) for pdf in PDFS}
    plain, slowest = times["rgb", "normal"], max(times, key=times.__getitem__)
    return [
        *rows,
        Row("a 576 px frame in RGB with the normal PDF", 1000 * plain, "ms"),
        Row("the median of the 42 pairs / that", np.median(list(times.values())) / plain, "×"),
        Row(f"the slowest pair ({', '.join(slowest)}) / that", times[slowest] / plain, "×", "≤ 3"),
    ]
