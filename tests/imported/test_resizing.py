import numpy as np
import PIL.Image
import torch
from hypothesis import given
from hypothesis import strategies as st

from capsight.imported.resizing import resize

SIDES = st.integers(1, 70)


@given(SIDES, SIDES, SIDES, SIDES, st.sampled_from(["bilinear", "bicubic", "opencv"]))
def test_resizing_matches_the_libraries(width, height, new_width, new_height, method):
    # Levels that no filter clips, since Pillow takes some shapes in the other order.
    image = np.random.default_rng(0).integers(50, 206, (height + 3, width + 2, 3), np.uint8)
    planes = np.full((3, new_height + 2, new_width + 2), -1, np.float32)
    boxes = (2, 3, width + 2, height + 3), (1, 1, new_width + 1, new_height + 1)
    resize(image, boxes[0], planes, boxes[1], method, np.float32([[1] * 3, [0] * 3]))
    if method == "opencv":  # PyTorch's filter is the same.
        batch = torch.tensor(image[3:, 2:]).permute(2, 0, 1)[None].float()
        expected = torch.nn.functional.interpolate(batch, (new_height, new_width), mode="bilinear")
        expected, slack = expected[0].numpy(), 0.51
    else:
        picture = PIL.Image.fromarray(image[3:, 2:])
        picture = picture.resize((new_width, new_height), PIL.Image.Resampling[method.upper()])
        expected, slack = np.transpose(picture, (2, 0, 1)), 1
    assert np.abs(planes[:, 1:-1, 1:-1] - expected).max() <= slack
    assert (planes == -1).sum() == planes.size - expected.size
