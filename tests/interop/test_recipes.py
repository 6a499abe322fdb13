from models import one_operator
from support.manual import ROOT, run_examples


def test_recipes_run(tmp_path, monkeypatch):
    (tmp_path / "detector.tflite").write_bytes(one_operator("DEQUANTIZE", [1, 320, 320, 3], [1 / 255], [-128]))
    monkeypatch.chdir(tmp_path)
    assert run_examples(ROOT / "docs/recipes.md")
