import numpy as np
import PIL.Image
import pytest
from scipy.special import expit, softmax

from capsight import InputError
from capsight.frames.field_of_view import field_of_view
from capsight.frames.synthetic import synthetic_frame
from capsight.models.model import Model
from tests.onnx_models import (
    BIAS,
    CELLS,
    CLASSES,
    CLASSIFIER,
    CONSTANTS,
    MAP,
    SIZE,
    WEIGHTS,
    YOLOS,
    classifier,
    onnx_model,
)

FRAMES, MASKS = zip(*(synthetic_frame(label, 7, 96) for label in CLASSES), strict=True)
SMALL = np.array([PIL.Image.fromarray(f).resize((SIZE, SIZE), PIL.Image.BILINEAR) for f in FRAMES])
LOGITS = (SMALL / 255 @ WEIGHTS.T + BIAS).max(axis=(1, 2))
DISEASES = CLASSES[1:]
SEGMENTER = MAP + "y = Identity(map)"
ONE_LOGIT = "y = Gather<axis=1>(logits, bleeding)"


def predict(detector, frames=FRAMES):
    return detector.predict(frames, list(map(field_of_view, frames)))


def converting(given, step):
    return onnx_model(f"{step}\n{CLASSIFIER} y = Identity(logits)", given, full=np.float32(255))


AS_FLOAT = "x = Cast<to=1>(given)"


@pytest.mark.parametrize(
    ("model", "options"),
    [
        (classifier(), {}),
        (classifier("y = Softmax(logits)"), {}),
        (classifier("y = LogSoftmax(logits)"), {}),
        (classifier("y = Identity(pooled)"), {}),
        (classifier(outputs="three_rows y map"), {}),
        (classifier(outputs="map y"), {"output": "y"}),
        (classifier(given="float[n, c, h, w] x"), {"size": [SIZE]}),
        (classifier(given="float[n, 3, h, w] x", stated={"imgsz": [SIZE, SIZE]}), {}),
        (classifier(given="float[4, 3, 64, 64] x"), {}),
        (classifier(weights=WEIGHTS[:, ::-1, None, None]), {"bgr": True}),
        (classifier(stated={"id2label": '{"2": "Ulcer", "0": "No finding", "1": "BLEEDING"}'}),
         {"classes": None}),
        (classifier(stated={"mean": [0, 0, 0], "std": [1, 1, 1]}), {"normalize": None}),
        (converting("float[n, 64, 64, 3] given", "x = Transpose<perm=[0, 3, 1, 2]>(given)"), {}),
        (converting("float16[1, 3, 64, 64] given", AS_FLOAT), {}),
        (converting("double[1, 3, 64, 64] given", AS_FLOAT), {}),
        (converting("uint8[1, 3, 64, 64] given", "f = Cast<to=1>(given)\n x = Div(f, full)"),
         {"normalize": None}),
        (converting("float[1, 3, 64, 64] given", "x = Div(given, full)"), {"normalize": "none"}),
    ],
)  # fmt: skip
def test_a_classifier_keeps_its_own_scores(wrapped, model, options):
    detector = wrapped(model, **options)
    found = predict(detector)
    assert (detector.after.kind, detector.diseases) == ("classifier", tuple(DISEASES))
    assert found.scores == pytest.approx(softmax(LOGITS, axis=1)[:, 1:], abs=1e-3)
    assert found.labels.tolist() == [-1, 0, 1]


@pytest.mark.parametrize(
    ("ending", "options", "expected"),
    [
        (ONE_LOGIT, {"classes": ["bleeding"]}, expit(LOGITS[:, [1]])),
        (ONE_LOGIT, {"classes": ["non-bleeding", "bleeding"]}, expit(LOGITS[:, [1]])),
        (ONE_LOGIT, {"classes": ["odd", "normal"]}, expit(-LOGITS[:, [1]])),
        ("y = Sigmoid(logits)", {}, expit(LOGITS[:, 1:])),
        ("y = Identity(logits)", {"activation": "sigmoid"}, expit(LOGITS[:, 1:])),
        ("y = Gather<axis=1>(logits, diseases)", {"classes": DISEASES}, expit(LOGITS[:, 1:])),
        ("y = Identity(logits)", {"classes": ["pylorus", "Le sion", "lesion"]},
         1 - softmax(LOGITS, axis=1)[:, [0]]),
        ("y = Identity(logits)", {"classes": ["a", "b", "c"], "normal": ["A", "c"]},
         softmax(LOGITS, axis=1)[:, [1]]),
    ],
)  # fmt: skip
def test_binary_multi_label_and_merged_classes(wrapped, ending, options, expected):
    found = predict(wrapped(classifier(ending), **options))
    assert found.scores == pytest.approx(expected, abs=1e-3)
    assert found.abnormality == pytest.approx(expected.max(axis=1), abs=1e-3)


def test_small_logits_are_not_taken_for_probabilities(wrapped):
    model = classifier("y = Gemm(logits, zeros, few)", zeros=np.zeros((3, 3), "f"), few=BIAS / -20)
    assert predict(wrapped(model)).scores[0] == pytest.approx(softmax(BIAS / -20)[1:])


@pytest.mark.parametrize(
    ("body", "classes"),
    [
        (CLASSIFIER + "y = Identity(logits)", CLASSES),
        (SEGMENTER, ["background", *DISEASES]),
        (MAP + "p = Softmax<axis=1>(map)\n y = Transpose<perm=[0, 2, 3, 1]>(p)", CLASSES),
        (MAP + "y = Gather<axis=1>(map, diseases)", DISEASES),
        (MAP + "one = Gather<axis=1>(map, bleeding)\n y = Squeeze(one, bleeding)", ["bleeding"]),
    ],
)
def test_a_map_outlines_the_lesion(wrapped, body, classes):
    model = Model(wrapped(onnx_model(body), classes=classes), {})
    assert [found.label for found in model.predict(FRAMES[:2])] == CLASSES[:2]
    outline = model.outline(FRAMES[1], "bleeding")
    assert (outline & MASKS[1]).sum() > 0.5 * (outline | MASKS[1]).sum()
    assert model.outline(FRAMES[0], "bleeding").any()


@pytest.mark.parametrize(("kind", "body"), YOLOS.items())
def test_each_yolo_layout_gives_its_confidence_and_its_box(wrapped, kind, body):
    model = onnx_model(body, stated={"names": dict(enumerate(DISEASES))})
    detector = wrapped(model, classes=None, normalize=None)
    # Letterboxing halves it, and puts it 8 pixels down.
    frame = np.full((96, 128, 3), (205, 135, 85), np.uint8)
    frame[24:40, 72:88] = 130, 35, 16
    found, logit = predict(detector, [frame]), WEIGHTS[1] @ (130, 35, 16) / 255 + BIAS[1]
    assert detector.after.kind == kind
    assert found.scores[0, 0] == pytest.approx(expit(logit) * (0.9 if kind == "yolov5" else 1))
    expected = np.zeros((96, 128), bool)
    expected[16:48, 64:96] = True
    assert np.array_equal(detector.outline(frame, field_of_view(frame), "bleeding"), expected)


def test_one_class_in_the_v5_layout_is_not_taken_for_end_to_end(wrapped):
    model = onnx_model(YOLOS["yolov5"], diseases=np.int64([1]))
    assert wrapped(model, classes=["bleeding"]).after.kind == "yolov5"


def test_a_yolo_that_segments_is_read_by_its_boxes(wrapped):
    model = onnx_model(CELLS + "y = Concat<axis=1>(centered, classes, flat)", outputs="y map")
    assert predict(wrapped(model, classes=DISEASES)).labels.tolist() == [-1, 0, 1]


def test_overlapping_boxes_are_suppressed(wrapped):
    after = wrapped(onnx_model(YOLOS["yolov8"]), classes=DISEASES).after
    boxes = [[10, 10, 8, 8, 0.6, 0], [11, 10, 8, 8, 0.9, 0], [40, 40, 4, 4, 0.3, 0]]
    boxes += [[50, 50, 4, 4, 0.2, 0], [20, 50, 4, 4, 0.5, 0.8]]
    assert after.boxes(np.float32(boxes).T, 0).tolist() == [[7, 6, 15, 14], [38, 38, 42, 42]]


def test_each_camera_head_is_seen_by_itself(wrapped):
    model = Model(wrapped(onnx_model(SEGMENTER)), {})
    gap = np.zeros((96, 8, 3), np.uint8)
    [inference] = model.infer([both := np.hstack([FRAMES[0], gap, FRAMES[1]])])
    found = model.detector.predict([both] * 2, inference.views)
    assert found.labels.tolist() == [0, -1]
    outline = model.outline(both, "bleeding")
    assert (outline[:, 104:] & MASKS[1]).sum() == outline.sum() > MASKS[1].sum() / 2


def test_a_prediction_depends_on_nothing_but_its_frame(wrapped):
    mixing = classifier("y = ReduceMean<axes=[0]>(logits)", given="float[n, 3, 64, 64] x")
    model = Model(wrapped(mixing), {})
    alone = [model.predict([frame], workers=1)[0] for frame in FRAMES]
    assert model.predict(FRAMES * 20, workers=3) == alone * 20


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        (classifier(), {"classes": None}, r"3 class\(es\), and 0 .*--classes"),
        (classifier(), {"classes": DISEASES}, r"3 class\(es\), and 2"),
        (classifier(), {"classes": ["a", "b", "c"]}, "--normal"),
        (classifier("y = Softmax(logits)"), {"classes": ["a", "b", "c"]}, "--normal"),
        (classifier(), {"activation": "none"}, "--activation"),
        (classifier(), {"output": "z"}, "--output"),
        (classifier(), {"size": [32]}, "fixes its size"),
        (classifier(), {"std": [0, 1, 1]}, "--std"),
        (classifier(given="float[n, 3, h, w] x"), {}, "--size"),
        (classifier(given="float[n, 3, h, w] x", stated={"imgsz": 10**6}), {}, "--size"),
        (classifier(given="float[1, 1, 64, 64] x"), {}, "color pictures"),
        (classifier(given="float[1, 3, 64, 64] x, float[1] age"), {}, "2 inputs"),
        (classifier(given="float[100000, 3, 64, 64] x"), {}, "numbers a frame"),
        (classifier("y = Log(logits)"), {}, "not numbers"),
        (classifier("y = Dropout(logits, p, on)", p=np.float32(0.5), on=True, bias=BIAS + 9,
                    given="float[1, 3, 64, 64] x"), {}, "two answers"),
        (onnx_model(MAP + "y = ArgMax<axis=1>(map)"), {}, "int64.*cannot be read"),
        (onnx_model(YOLOS["yolov5"]), {}, r"2 class\(es\), and 3"),
        (onnx_model(YOLOS["end-to-end"]), {"classes": ["bleeding"]}, "more than 1 classes"),
        (onnx_model(YOLOS["yolov8"], centered=CONSTANTS["centered"] / SIZE),
         {"classes": DISEASES}, "boxes in pixels"),
        (onnx_model(YOLOS["yolov8"].replace("Sigmoid", "Identity")),
         {"classes": DISEASES}, "cannot be read"),
        (onnx_model(YOLOS["yolov8"], stated={"author": "Ultralytics", "task": "obb"}), {}, "obb"),
    ],
)  # fmt: skip
def test_what_cannot_be_known_or_read_is_refused(wrapped, model, options, message):
    with pytest.raises(InputError, match=message):
        wrapped(model, **options)
