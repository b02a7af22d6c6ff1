"""The ways in which loops are compiled."""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.extending import intrinsic


def compiled(function: Callable[..., Any], nogil: bool = True) -> Callable[..., Any]:
    """Compile with Numba: serial, free of the GIL, and cached where a folder is writable."""
    options = {"nogil": nogil, "error_model": "numpy"}
    try:
        return numba.njit(function, cache=True, **options)
    except RuntimeError:  # A read-only installation with no home folder has nowhere to cache.
        return numba.njit(function, **options)


def compiled_brief(function: Callable[..., Any]) -> Callable[..., Any]:
    """For a call of a few microseconds, which is less than it takes to get the GIL back."""
    return compiled(function, nogil=False)


@intrinsic
def add_vector(_: Any, into: Any, at: Any, source: Any, start: Any, weight: Any, width: Any) -> Any:
    """`into.flat[at:][:n] += weight * source.flat[start:][:n]` as one vector, n = len(width).

    Written as a loop it would stay scalar, because the arrays might overlap.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector = ir.VectorType(context.get_value_type(into.dtype), len(width))

        def address(i: int) -> Any:
            data = context.make_array(signature.args[i])(context, builder, arguments[i]).data
            return builder.bitcast(builder.gep(data, [arguments[i + 1]]), vector.as_pointer())

        weights = vector(ir.Undefined)
        for lane in range(vector.count):
            weights = builder.insert_element(weights, arguments[4], ir.IntType(32)(lane))
        product = builder.fmul(weights, builder.load(address(2), align=4))
        builder.store(builder.fadd(builder.load(address(0), align=4), product), address(0), align=4)

    return types.void(into, types.intp, source, types.intp, into.dtype, width), generate
