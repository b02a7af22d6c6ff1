"""What capsight is measured against."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import av
import numpy as np

from capsight.frames.view import Image, View
from capsight.mlda.bank import Bank
from capsight.parallel import batches, in_order

BLOCK = 2048  # pixels: a block's regions stay in the cache


def decoded(video: Path, count: int | None = None) -> Iterator[av.VideoFrame]:
    with av.open(video) as container:
        container.streams.video[0].codec_context.thread_count = 1
        yield from islice(container.decode(video=0), count)


def decode_to_rgb(video: Path, count: int | None = None) -> Iterator[Image]:
    """On one thread, with one scaler for all frames, which is PyAV at its fastest."""
    scaler = av.video.reformatter.VideoReformatter()
    for frame in decoded(video, count):
        yield scaler.reformat(frame, format="rgb24", threads=1).to_ndarray()


def matrix_features(bank: Bank, image: Image, view: View) -> np.ndarray:
    """The RGB normal features by blocked float32 matrix products."""
    pixels = np.concatenate([image[y, left:right] for y, (left, right) in enumerate(view.spans)])
    planes = np.vstack([bank.intercept, bank.coef.T]).astype(np.float32)
    sums = np.zeros((len(bank), 7))
    for start in range(0, len(pixels), BLOCK):
        block = pixels[start : start + BLOCK].astype(np.float32)
        terms = np.hstack([np.ones((len(block), 1), np.float32), block, block * block])
        sums += (terms[:, :4] @ planes > 0).astype(np.float32).T @ terms
    means = sums[:, 1:] / np.maximum(sums[:, :1], 1)
    deviations = np.sqrt(np.maximum(means[:, 3:] - means[:, :3] ** 2, 0))
    return np.stack([means[:, :3], deviations], axis=-1).ravel()


def resnet_file(work: Path) -> Path:
    """ResNet-18 for 224 px frames. Its weights do not change its speed, so they are random."""
    path = work / "resnet18.onnx"
    if not path.exists():
        import timm
        import torch

        network = timm.create_model("resnet18", num_classes=7).eval()
        torch.onnx.export(network, (torch.zeros(1, 3, 224, 224),), path, verbose=False)
    return path


def resnet_scan(network: Path, video: Path, count: int) -> None:
    """Behind the same decoder and on every core, with nothing written."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(network, options, ["CPUExecutionProvider"])
    name = session.get_inputs()[0].name

    def judge(frames: list[av.VideoFrame]) -> None:
        scaler = av.video.reformatter.VideoReformatter()
        for frame in frames:
            image = scaler.reformat(frame, 224, 224, "rgb24", threads=1).to_ndarray()
            session.run(None, {name: image.transpose(2, 0, 1)[None] / np.float32(255)})

    list(in_order(judge, batches(decoded(video, count), 16, lambda _: 0)))
