"""What a graph may hold: arithmetic, and nothing else."""

from collections.abc import Iterator

from capsight.errors import InputError

# None of them loops, draws random numbers or touches a file. Also left out are those that keep
# large tables of their own, where no memory limit reaches: NonZero, RoiAlign, Unique, sequences.
OPERATORS = frozenset(
    b"""
    Abs Add And ArgMax ArgMin Atan Attention AveragePool BatchNormalization Cast CastLike Ceil Celu
    Clip Concat Constant ConstantOfShape Conv ConvTranspose Cos CumSum DepthToSpace Div Dropout
    Einsum Elu Equal Erf Exp Expand Flatten Floor Gather GatherElements GatherND Gelu Gemm
    GlobalAveragePool GlobalMaxPool Greater GreaterOrEqual GridSample GroupNormalization HardSigmoid
    HardSwish Identity If InstanceNormalization IsInf IsNaN LRN LayerNormalization LeakyRelu Less
    LessOrEqual Log LogSoftmax LpNormalization MatMul Max MaxPool MaxUnpool Mean Min Mish Mod Mul
    Neg Not Or PRelu Pad Pow RMSNormalization Range Reciprocal ReduceL1 ReduceL2 ReduceLogSumExp
    ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum ReduceSumSquare Relu Reshape Resize
    RotaryEmbedding Round ScatterElements ScatterND Selu Shape Sigmoid Sign Sin Size Slice Softmax
    Softplus Softsign SpaceToDepth Split Sqrt Squeeze Sub Sum Swish Tanh Tile TopK Transpose Trilu
    Unsqueeze Upsample Where Xor

    ConvInteger DequantizeLinear DynamicQuantizeLinear DynamicQuantizeMatMul MatMulInteger
    MatMulIntegerToFloat QGemm QLinearAdd QLinearAveragePool QLinearConcat QLinearConv
    QLinearGlobalAveragePool QLinearLeakyRelu QLinearMatMul QLinearMul QLinearSigmoid QLinearSoftmax
    QuantizeLinear

    BiasGelu FastGelu FusedConv FusedGemm FusedMatMul MultiHeadAttention QuickGelu
    SkipLayerNormalization
    """.split()
)
# The last domain is ONNX Runtime's own, which its quantizer and its optimizer write.
NAMES = {"operator": OPERATORS, "domain": {b"", b"ai.onnx", b"com.microsoft"}}
LONGEST_TEXT = 64  # bytes: copies of a text are not counted as a tensor's memory
# The fields of ONNX's protobuf messages that a graph may use, by number. Left out, among others:
# functions, sparse tensors, tensors of text, and tensors kept in other files.
FIELDS: dict[str, dict[int, str | None]] = {
    "model": {1: None, 2: None, 3: None, 7: "graph", 8: None},
    "graph": {1: "node", 2: None, 5: "tensor", 11: None, 12: None, 13: None},
    "node": {1: None, 2: None, 3: None, 4: "operator", 5: "attribute", 7: "domain"},
    "attribute": {**dict.fromkeys((1, 2, 3, 7, 8, 20)), 4: "text", 5: "tensor", 6: "graph"},
    "tensor": dict.fromkeys((1, 2, 4, 5, 7, 8, 9, 10, 11)),
}


def check_graph(content: bytes) -> None:
    _check(memoryview(content), "model")


def _check(message: memoryview, kind: str) -> None:
    if kind in NAMES:
        if (name := bytes(message)) not in NAMES[kind]:
            raise InputError(
                f"the network uses the {kind} {name[:40].decode(errors='replace')!r}, which "
                "capsight does not run. Export it without loops, custom operators or NMS."
            )
    elif kind == "text":
        if len(message) > LONGEST_TEXT:
            raise InputError("the network holds more than arithmetic (a long text).")
    else:
        for number, payload in _fields(message):
            if number not in FIELDS[kind]:
                raise InputError(f"the network holds more than arithmetic ({kind} field {number}).")
            if inner := FIELDS[kind][number]:
                _check(payload, inner)


def _fields(message: memoryview) -> Iterator[tuple[int, memoryview]]:
    """Protobuf's wire format. Read here, as the onnx package would slow the start of a scan."""
    while message:
        key, message = _varint(message)
        if key & 7 == 0:
            length, message = 0, _varint(message)[1]
        elif key & 7 == 2:
            length, message = _varint(message)
        else:
            length = 4 if key & 7 == 5 else len(message) + 1
        if length > len(message):
            raise InputError("the network is damaged.")
        yield key >> 3, message[:length]
        message = message[length:]


def _varint(message: memoryview) -> tuple[int, memoryview]:
    value = 0
    for i, byte in enumerate(message[:10]):
        value |= (byte & 127) << 7 * i
        if byte < 128:
            return value, message[i + 1 :]
    raise InputError("the network is damaged.")
