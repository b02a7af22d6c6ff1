import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnxruntime
import pytest

from capsight.runtime.session import Session
from tests.onnx_models import BIAS, classifier

CONTENT = classifier().SerializeToString()
CPU, AZURE = "CPUExecutionProvider", "AzureExecutionProvider"


@pytest.fixture
def built_for(monkeypatch):
    """built_for(providers) pretends so, and gives the options and providers of each session."""
    real, opened = onnxruntime.InferenceSession, []

    def pretend(*available, working=None):
        def session(content, options, providers, **more):
            opened.append((options, [name for name, _ in providers]))
            if providers[0][0] not in (CPU, working):
                raise RuntimeError("no driver")
            made = real(content, options, [CPU], **more)
            made.get_providers = lambda: [providers[0][0]]
            return made

        monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: [*available, CPU])
        monkeypatch.setattr(onnxruntime, "InferenceSession", session)
        return opened

    return pretend


def test_the_first_gpu_that_starts_is_used_and_never_a_remote_provider(built_for, monkeypatch):
    opened = built_for(
        AZURE, "DmlExecutionProvider", "CUDAExecutionProvider", working="DmlExecutionProvider"
    )
    assert Session(CONTENT, gpu=True).device == "DirectML"
    assert [names for _, names in opened] == [
        ["CUDAExecutionProvider", CPU],
        ["DmlExecutionProvider", CPU],
    ]
    assert not opened[1][0].enable_mem_pattern
    assert Session(CONTENT).device == "CPU"
    monkeypatch.setenv("CAPSIGHT_CPU", "1")
    assert Session(CONTENT, gpu=True).device == "CPU"


def test_the_cpu_stands_in_for_a_gpu_that_fails(built_for):
    built_for("CoreMLExecutionProvider")
    assert Session(CONTENT, gpu=True).device == "CPU"


def test_threads_that_exhaust_the_memory_together_take_turns():
    session, crowd, inside = Session(CONTENT), threading.Barrier(4), threading.Lock()
    run, tried = session._session.run, threading.local()

    def only_alone(*arguments):
        if not hasattr(tried, "once"):
            tried.once = crowd.wait()
            raise RuntimeError("Available memory")
        assert inside.acquire(blocking=False)
        outputs = run(*arguments)
        inside.release()
        return outputs

    session._session.run = only_alone
    with ThreadPoolExecutor(4) as pool:
        outputs = list(pool.map(session.run, np.zeros((4, *session.shape), np.float32)))
    assert np.array_equal(outputs, [[[BIAS]]] * 4)
