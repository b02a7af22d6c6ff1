"""A graph in ONNX Runtime, within a limit on memory."""

import os
import sys
import threading
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, redirect_stdout, suppress
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from capsight.errors import InputError
from capsight.runtime.checking import check_graph

ARENA_BYTES = 3_000_000_000  # for the tensors of all sessions and threads together
MOST_VALUES = 32_000_000  # going into a graph, and coming out
TYPES = {"tensor(float)": "f4", "tensor(float16)": "f2", "tensor(double)": "f8"}
TYPES |= {"tensor(uint8)": "u1"}
CPU = "CPU"
# Only these, since other providers may send data away. The options keep full precision.
GPUS: dict[str, tuple[str, dict[str, str]]] = {
    "CUDA": ("CUDAExecutionProvider", {"use_tf32": "0", "cudnn_conv_algo_search": "HEURISTIC"}),
    "DirectML": ("DmlExecutionProvider", {}),
    "Core ML": (
        "CoreMLExecutionProvider",
        {"ModelFormat": "MLProgram", "MLComputeUnits": "CPUAndGPU"},
    ),
}
TURNS = 64  # runs at once on the CPU
_turns, _alone = threading.Semaphore(TURNS), threading.Lock()


class Session:
    """A graph with one input. Any number of threads may run it at once, each on its own core."""

    def __init__(self, content: bytes, gpu: bool = False) -> None:
        check_graph(content)
        self.content = content
        for device in gpus() if gpu else ():
            with suppress(InputError):
                self._open(device)
                return
        self._open(CPU)

    def run(self, tensor: NDArray[Any], names: Sequence[str] | None = None) -> list[NDArray[Any]]:
        feed = {self._input: tensor}
        if self.device == CPU:
            with _turns, suppress(Exception):  # The memory may be with other threads.
                return self._session.run(names, feed)
        with _alone, ExitStack() as others:  # DirectML allows only one run at a time.
            for _ in range(TURNS if self.device == CPU else 0):
                others.enter_context(_turns)
            try:
                return self._session.run(names, feed)
            except Exception as error:  # The library's errors share no narrower base class.
                raise _failure(error) from error

    def _open(self, device: str) -> None:
        library = _library()
        options = library.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        options.enable_mem_pattern = device != "DirectML"  # which does not support it
        options.add_session_config_entry("session.use_env_allocators", "1")
        # Left to guess, the library takes some bytes for its own format, which is not checked.
        options.add_session_config_entry("session.load_model_format", "ONNX")
        providers = [*([GPUS[device]] if device in GPUS else []), ("CPUExecutionProvider", {})]
        try:
            if device == "CUDA":
                with redirect_stdout(sys.stderr):
                    library.preload_dlls()  # those that pip installed
            session = library.InferenceSession(
                self.content, options, providers, enable_fallback=False
            )
            [given] = session.get_inputs()
            self.shape = tuple(side if isinstance(side, int) else 1 for side in given.shape)
            self.dtype = np.dtype(TYPES[given.type])
        except Exception as error:
            raise _failure(error) from error
        if session.get_providers()[0] != providers[0][0]:
            raise InputError(f"{device} did not start.")
        self.device, self._session, self._input = device, session, given.name
        _limit(np.prod(self.shape, dtype=float))
        blank = self.run(np.zeros(self.shape, self.dtype))
        _limit(sum(output.size for output in blank))
        self.outputs = [(output.shape, output.dtype) for output in blank]


def gpus() -> list[str]:
    """Those that the installed library was built for. One may still fail to start."""
    built = [] if os.environ.get("CAPSIGHT_CPU") else _library().get_available_providers()
    return [device for device, (provider, _) in GPUS.items() if provider in built]


def open_each(graphs: Iterable[bytes]) -> None:
    """To be watched, since opening a graph takes memory outside the arena."""
    _ = [Session(content) for content in graphs]


def _library() -> Any:
    with _alone:  # The arena can be registered only once.
        return _load_library()


@cache
def _load_library() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when the library loads
    import onnxruntime as library

    library.disable_telemetry_events()
    arena = library.OrtAllocatorType.ORT_ARENA_ALLOCATOR
    library.create_and_register_allocator(
        library.OrtMemoryInfo("Cpu", arena, 0, library.OrtMemType.DEFAULT),
        library.OrtArenaCfg({"max_mem": ARENA_BYTES}),
    )
    return library


def _limit(values: float) -> None:
    if values > MOST_VALUES:
        raise InputError(f"the network takes or gives more than {MOST_VALUES:,} numbers a frame.")


def _failure(error: Exception) -> InputError:
    if "Available memory" in str(error):
        return InputError(f"the network needs more than {ARENA_BYTES / 1e9:g} GB of memory.")
    return InputError(f"the network cannot run: {str(error).strip()[:400]!a}")
