"""A whole scan with an imported model, against ONNX Runtime alone on frames that are ready."""

from pathlib import Path

import numpy as np

from benchmarks.baselines import resnet_file
from benchmarks.inputs import benchmark_video
from benchmarks.measure import Row, run_command, seconds
from benchmarks.scan import timed_scan
from capsight.parallel import in_order

# The weights are random, so each of the seven classes gets about a seventh.
CLASSES = {"listing no frame": "normal," * 6 + "ulcer", "every frame": "normal" + ",ulcer" * 6}


def runtime_alone(network: Path, count: int) -> float:
    """Seconds, on every core."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(network, options, ["CPUExecutionProvider"])
    [given] = session.get_inputs()
    feed = {given.name: np.random.default_rng(0).random(given.shape, np.float32)}
    return seconds(lambda: list(in_order(lambda _: session.run(None, feed), range(count))))


def run(work: Path, quick: bool) -> list[Row]:
    count = 200 if quick else 10_000
    video, network, model = benchmark_video(work, count), resnet_file(work), work / "imported"
    alone = runtime_alone(network, count)
    rows = [Row("ResNet-18 on ONNX Runtime alone, a frame", 1000 * alone / count, "ms")]
    for name, classes in CLASSES.items():
        importing = run_command("import", network, "--out", model, "--classes", classes, "--force")
        timed_scan(benchmark_video(work, 20), work, "--model", model)  # Fill Numba's cache.
        scan = timed_scan(video, work, "--model", model)
        rows.append(Row(f"scan / that, {name}", scan.seconds / alone, "×", "≤ 1.2"))
    return [
        *rows,
        Row("memory of the scan", scan.peak_mb, "MB", "< 1,000"),
        Row("import", importing.seconds, "s"),
    ]
