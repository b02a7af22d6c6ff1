"""Working out what a model takes."""

from typing import Any

import onnx
from pydantic import ValidationError

from capsight.errors import InputError
from capsight.imported.options import ImportOptions
from capsight.imported.preprocessing import Preprocessing

NORMALIZATIONS = {  # the means and the standard deviations
    "imagenet": ((0.485, 0.456, 0.406), (0.229, 0.224, 0.225)),
    "unit": ((0.0,) * 3, (1.0,) * 3),
    "none": ((0.0,) * 3, (1 / 255,) * 3),
}
TYPES = {1: "float32", 2: "uint8", 10: "float16", 11: "float64"}  # by ONNX's numbers


def fix_shape(given: onnx.ValueInfoProto, stated: dict[str, Any], options: ImportOptions) -> None:
    """Give every free dimension its one value. DirectML and Core ML are slow without."""
    tensor = given.type.tensor_type
    shape = [max(side.dim_value, 0) for side in tensor.shape.dim]  # 0 where it is free
    last = _channels_last(shape)
    if len(shape) != 4 or shape[3 if last else 1] not in (0, 3) or tensor.elem_type not in TYPES:
        raise InputError(
            f"its input, of shape {shape}, is not a batch of color pictures in "
            f"{', '.join(TYPES.values())}. Export it with such an input."
        )
    fixed = shape[1:3] if last else shape[2:]
    size = options.size[::-1] if options.size else fixed if all(fixed) else stated.get("imgsz")
    size = size if isinstance(size, list | tuple) else [size]
    if len(size) > 2 or not size or not all(isinstance(s, int) and 8 <= s <= 2048 for s in size):
        raise InputError(
            "give the size that it was trained at, of 8 to 2,048 pixels, as in --size 224."
        )
    height, width = size[0], size[-1]
    if fixed[0] not in (0, height) or fixed[1] not in (0, width):
        raise InputError(f"the file fixes its size at {fixed[1]} x {fixed[0]}. Correct --size.")
    sides = (shape[0] or 1, *((height, width, 3) if last else (3, height, width)))
    for side, value in zip(tensor.shape.dim, sides, strict=True):
        side.dim_value = value


def preprocessing(
    given: onnx.ValueInfoProto, stated: dict[str, Any], options: ImportOptions, yolo: bool
) -> Preprocessing:
    shape = [side.dim_value for side in given.type.tensor_type.shape.dim]
    whole_numbers = TYPES[given.type.tensor_type.elem_type] == "uint8"
    unit = yolo or stated.get("author") == "Ultralytics"
    usual = "none" if whole_numbers else "unit" if unit else "imagenet"
    mean: Any
    std: Any
    mean, std = NORMALIZATIONS[options.normalize or usual]
    if not (options.normalize or whole_numbers):
        mean = stated.get("mean", stated.get("image_mean", mean))
        std = stated.get("std", stated.get("image_std", std))
    mean, std = options.mean or mean, options.std or std
    last = _channels_last(shape)
    height, width = shape[1:3] if last else shape[2:]
    try:
        made = Preprocessing(
            width=width,
            height=height,
            mean=mean,
            std=std,
            bgr=options.bgr,
            channels_last=last,
            letterbox=yolo if options.letterbox is None else options.letterbox,
            resize=options.resize or ("opencv" if yolo else "bilinear"),
            picture_only=options.picture_only,
        )
    except ValidationError:
        raise InputError("give --mean and --std three numbers each, as in 0.5,0.5,0.5.") from None
    if whole_numbers and (made.mean, made.std) != NORMALIZATIONS["none"]:
        raise InputError("it takes whole numbers from 0 to 255. Use --normalize none.")
    return made


def _channels_last(shape: list[int]) -> bool:
    return shape[-1:] == [3] and shape[1:2] != [3]
