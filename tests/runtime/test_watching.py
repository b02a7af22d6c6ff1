"""Graphs that would take many gigabytes, through the real commands."""

import os
import subprocess
import sys
import time
from contextlib import suppress

import numpy as np
import onnx
import PIL.Image
import psutil
import pytest

from capsight import InputError
from capsight.models.container import read_container, write_container
from capsight.models.file import STARTER
from capsight.runtime import watching
from tests.onnx_models import classifier

SIDE = 40_000
ADDED = "\n total = ReduceMax<keepdims=0>(big)\n y = Add(logits, total)"
ONE, HUGE = np.ones((1, 1), np.float32), np.int64([SIDE, SIDE])
BOMBS = {
    "constant": classifier("big = ConstantOfShape(huge)" + ADDED, huge=HUGE),
    "resized input": classifier('big = Resize(x, "", by)' + ADDED, by=np.float32([1, 1, 400, 400])),
    # Each is small enough to be folded into a constant while the graph is opened.
    "many constants": classifier(
        "".join(
            f"big{i} = Expand(one, shape{i})\n sum{i} = Add(big{i}, pooled)\n" for i in range(12)
        )
        + f"big = Concat<axis=2>({', '.join(f'sum{i}' for i in range(12))})"
        + ADDED,
        one=ONE,
        **{f"shape{i}": np.int64([10_000 + i, 10_000]) for i in range(12)},
    ),
    # Each doubles the number of dimensions that shape inference keeps.
    "dimensions": classifier(
        "".join(f"i{i + 1} = Gather(i{i}, i{i})\n" for i in range(26))
        + "big = Cast<to=1>(i26)"
        + ADDED,
        i0=np.zeros((1, 1), np.int64),
    ),
}


def refusal_and_peak(*arguments):
    call, peak = [sys.executable, "-m", "capsight", *map(str, arguments)], 0
    with psutil.Popen(call, stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                family = process, *process.children(recursive=True)
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.01)
        assert process.returncode == 2
        return process.stderr.read(), peak


@pytest.mark.parametrize("name", BOMBS)
def test_a_bomb_is_refused_at_import_and_in_any_model_file(name, tmp_path):
    onnx.save(BOMBS[name], tmp_path / "bomb.onnx")
    header, arrays, _ = read_container(STARTER)
    arrays["network.onnx"] = np.frombuffer(BOMBS[name].SerializeToString(), np.uint8)
    write_container(tmp_path / "bomb", header, arrays)
    importing = "import", tmp_path / "bomb.onnx", "--out", tmp_path / "out"
    for call in (importing, ("info", tmp_path / "bomb")):
        message, peak = refusal_and_peak(*call)
        assert "GB of memory" in message
        assert peak < 2.5e9


def test_a_bomb_that_waits_for_a_frame_is_stopped(command, draw_frames, tmp_path):
    # Only a frame as dark as this one, and not a blank one, makes the tensor large.
    trigger = (
        "level = ReduceMean<keepdims=0>(x)\n off = Sub(level, dark)\n far = Abs(off)\n"
        "near = Less(far, close)\n shape = Where(near, huge, small)\n big = Expand(level, shape)"
    )
    constants = {"dark": np.float32(0.17), "close": np.float32(0.06), "small": np.int64([1, 1])}
    onnx.save(classifier(trigger + ADDED, huge=HUGE, **constants), tmp_path / "m.onnx")
    options = "--classes", "normal,a,b", "--normalize", "unit"
    command("import", tmp_path / "m.onnx", "--out", tmp_path / "m", *options)
    path = draw_frames(tmp_path / "frames", ["normal"]) / "0.png"
    PIL.Image.open(path).point(lambda level: level // 2).save(path)
    message, peak = refusal_and_peak(
        "scan", path, "--model", tmp_path / "m", "--out", tmp_path / "s"
    )
    assert "more than 3 GB" in message
    assert peak < 1e9


def test_endless_work_and_a_crash_are_errors(monkeypatch):
    with pytest.raises(InputError, match="crashed"):
        watching.watched(0, os._exit, 1)
    monkeypatch.setattr(watching, "MOST_SECONDS", 1)
    with pytest.raises(InputError, match="seconds"):
        watching.watched(0, sum, range(10**15))
