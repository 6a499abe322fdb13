"""`BoxDecoder` against Ultralytics' `predict`, transformers' DETR and SAHI's merge.

Ultralytics' architectures are exported with seeded weights, since its trained ones cannot be fetched everywhere.
"""

import numpy as np
import pytest
import torch
from onnxruntime import InferenceSession
from PIL import Image
from sahi.postprocess.combine import GreedyNMMPostprocess
from sahi.prediction import ObjectPrediction
from skimage import data
from transformers import DetrForObjectDetection, DetrImageProcessor

import restride as rs
from examples import draw_detections, make_samples

# The other libraries warn of their own deprecations, and of tracing.
pytestmark = pytest.mark.filterwarnings("ignore")

PHOTOGRAPH = data.astronaut()[:320]  # its letterbox has a border of whole cells of the prototypes, as `predict` assumes
INPUT_SIZE = 192, 256
EXPORTS = {
    "detect": ("yolo11n", {"dynamic": True}),
    "end-to-end": ("yolo26n", {"nms": False}),
    "pose": ("yolov8n-pose", {}),
    "segment": ("yolov8n-seg", {}),
    "obb": ("yolov8n-obb", {}),
}


@pytest.fixture(scope="module")
def ultralytics(tmp_path_factory):
    """It is imported offline, which also stops its telemetry; it installs nothing, and keeps its settings apart."""
    with pytest.MonkeyPatch.context() as patch:
        for name, value in {"OFFLINE": "1", "AUTOINSTALL": "0", "VERBOSE": "0"}.items():
            patch.setenv(f"YOLO_{name}", value)
        patch.setenv("YOLO_CONFIG_DIR", str(tmp_path_factory.mktemp("settings")))
        patch.chdir(tmp_path_factory.mktemp("exports"))
        patch.setattr(Image, "open", Image.open)  # the import replaces it, and this puts it back afterwards
        import ultralytics

        ultralytics.settings.update(sync=False)
        assert not ultralytics.utils.ONLINE
        yield ultralytics


@torch.no_grad()
def make_anchors_pass(network, x):
    """Fits the batch norms to the picture, or every anchor would give just its biases; then shifts the classes' biases
    until a tenth of each stride's anchors pass."""
    head = network.model[-1]
    scorers = [branch[-1] for name in ("cv3", "one2one_cv3") for branch in getattr(head, name, None) or []]
    for layer in network.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.momentum = 1
            layer.weight.fill_(0.3)  # or rounding errors grow from layer to layer

    def shift(layer, _, logits):
        layer.weight *= 10
        layer.bias.fill_(-1.1 - 10 * (logits - layer.bias[:, None, None]).amax(1).quantile(0.9))

    hooks = [layer.register_forward_hook(shift) for layer in scorers]
    network.train()(x)
    for hook in hooks:
        hook.remove()


@pytest.fixture(scope="module", params=EXPORTS)
def export(request, ultralytics):
    architecture, options = EXPORTS[request.param]
    torch.manual_seed(0)
    model = ultralytics.YOLO(f"{architecture}.yaml")
    letterbox = rs.Resize(INPUT_SIZE, "opencv-linear", fit="pad", multiple=32 if "dynamic" in options else None)
    x = rs.convert(PHOTOGRAPH, "HWC->NCHW", resize=letterbox, fill=114, normalize=rs.Norm(divide=255))
    make_anchors_pass(model.model, torch.from_numpy(x))
    return request.param, model.export(format="onnx", imgsz=INPUT_SIZE, simplify=False, **options)


def test_the_answers_of_predict(export, ultralytics):
    kind, path = export
    session = InferenceSession(path)
    metadata = session.get_modelmeta().custom_metadata_map
    decode = rs.BoxDecoder.from_ultralytics(metadata)
    assert decode.format == ("end-to-end" if kind == "end-to-end" else "yolov8")
    found = draw_detections.detect(session, decode, Image.fromarray(PHOTOGRAPH))

    predictor = ultralytics.YOLO(path, task=metadata["task"])
    (result,) = predictor.predict(PHOTOGRAPH[..., ::-1].copy(), imgsz=INPUT_SIZE, retina_masks=True)
    theirs = (result.obb if kind == "obb" else result.boxes).numpy()
    if kind == "segment":
        found = found[[mask.any() for mask in found.masks]]  # `predict` drops the others
    assert 10 < len(found) == len(theirs) < decode.top
    assert np.array_equal(found.classes, theirs.cls)
    assert np.allclose(found.scores, theirs.conf, rtol=0, atol=1e-6)
    if kind == "obb":
        assert np.allclose(found.corners, theirs.xyxyxyxy, rtol=0, atol=0.01)
    else:
        assert np.allclose(found.boxes, theirs.xyxy, rtol=0, atol=0.01)
    if kind == "pose":
        points = result.keypoints.numpy()
        assert np.allclose(found.keypoints.clip(0, PHOTOGRAPH.shape[1::-1]), points.xy, rtol=0, atol=0.01)
        assert np.allclose(found.keypoint_scores, points.conf, rtol=0, atol=1e-6)
    if kind == "segment":
        ours, masks = found.full_masks(), result.masks.data.numpy().astype(bool)
        assert 0.05 < masks.sum() / sum(mask.size for mask in found.masks) < 0.95
        # `predict` cuts the border off first, so it repeats the picture's edge where we sample the border.
        assert (ours != masks)[:, 4:-4].sum() < masks.sum() / 10_000


def test_the_example_draws_a_picture_and_a_video(export, tmp_path, capsys):
    kind, path = export
    source = tmp_path / ("clip.mp4" if kind == "detect" else "picture.png")
    if kind == "detect":
        make_samples.write_clip(source, 180)
    else:
        Image.fromarray(PHOTOGRAPH).save(source)
    draw_detections.main(path, source, tmp_path / "drawn")
    counts = [int(line.split()[-2]) for line in capsys.readouterr().out.splitlines()]
    assert (
        len(counts) == len(list((tmp_path / "drawn").iterdir())) == (len(make_samples.TILTS) if kind == "detect" else 1)
    )
    assert max(counts) > 10
    if kind != "detect":
        with Image.open(tmp_path / "drawn/00000.jpg") as drawing:
            assert (abs(np.int16(drawing) - PHOTOGRAPH).max(2) > 60).mean() > 0.02


def test_the_detections_of_detr():
    name, photograph = "facebook/detr-resnet-50", data.coffee()
    processor, model = DetrImageProcessor.from_pretrained(name), DetrForObjectDetection.from_pretrained(name)
    inputs = processor(photograph, size={"shortest_edge": 320, "longest_edge": 640}, return_tensors="pt")
    with torch.no_grad():
        outputs = model(**inputs)
    (theirs,) = processor.post_process_object_detection(outputs, 0.3, [photograph.shape[:2]])

    resize = rs.Resize(inputs["pixel_values"].shape[2:], "pillow-bilinear")
    decode = rs.BoxDecoder("detr", resize, classes=model.config.num_labels, above=0.3)
    found = decode([outputs.logits, outputs.pred_boxes], photograph)
    order = theirs["scores"].argsort(descending=True)
    assert {"cup", "spoon"} <= {model.config.id2label[label] for label in found.classes}
    assert found.classes.tolist() == theirs["labels"][order].tolist()
    assert np.allclose(found.scores, theirs["scores"][order], rtol=0, atol=1e-6)
    assert np.allclose(
        found.boxes, theirs["boxes"][order].numpy().clip(0, photograph.shape[1::-1] * 2), rtol=0, atol=0.01
    )


@pytest.mark.parametrize("by_class", [True, False])
def test_the_merge_of_sahi(by_class):
    """Each tile sees its part of every object, a little differently."""
    rng, size, objects = np.random.default_rng(0), (1152, 1664), 150
    tiles = np.array([(x, y, x + 640, y + 640) for y in (0, 512) for x in (0, 512, 1024)])
    starts = rng.uniform(0, size[::-1], (objects, 2))
    truth = np.hstack([starts, starts + rng.uniform(25, 250, starts.shape)]) - np.tile(tiles[:, None, :2], 2)
    boxes = (truth + rng.normal(0, 2, truth.shape)).clip(0, 640)
    seen = (boxes[..., 2:] - boxes[..., :2]).min(2) > 5
    labels = np.broadcast_to(rng.integers(3, size=objects), seen.shape)
    rows = np.dstack([boxes, rng.uniform(0.3, 1, seen.shape) * seen, labels]).astype(np.float32)

    decode = rs.BoxDecoder("end-to-end", rs.Resize(640, "opencv-linear"), classes=3, by_class=by_class)
    found = decode(rows, size, tiles=tiles)
    predictions = [
        ObjectPrediction((row[:4] + np.tile(tile[:2], 2)).tolist(), int(row[5]), str(row[5]), score=float(row[4]))
        for tile, in_tile, visible in zip(tiles, rows, seen)
        for row in in_tile[visible]
    ]
    merge = GreedyNMMPostprocess(match_threshold=0.5, match_metric="IOS", class_agnostic=not by_class)
    theirs = sorted(merge(predictions), key=lambda prediction: -prediction.score.value)
    assert 50 < len(found) == len(theirs) < seen.sum() - 50
    assert found.classes.tolist() == [prediction.category.id for prediction in theirs]
    assert found.scores.tolist() == [prediction.score.value for prediction in theirs]
    assert np.allclose(found.boxes, [prediction.bbox.to_xyxy() for prediction in theirs], rtol=0, atol=0.001)
