import pytest
from models import one_operator
from support.manual import ROOT, run_examples


@pytest.mark.parametrize(("operator", "scales"), [("DEQUANTIZE", [1 / 255]), ("CAST", [])])
def test_recipes_run(tmp_path, monkeypatch, operator, scales):
    (tmp_path / "detector.tflite").write_bytes(one_operator(operator, [1, 320, 320, 3], scales, [-128]))
    monkeypatch.chdir(tmp_path)
    assert run_examples(ROOT / "docs/recipes.md")
