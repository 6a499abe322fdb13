import ast
import doctest
import inspect
import re
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from support.manual import RECIPES, ROOT, anchors, blocks, run_blocks, run_examples

import restride as rs
import restride.typing

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
# These need other libraries, so tests/interop runs them.
INTEROP_PAGES = [RECIPES, ROOT / "docs/start.md"]
MEMBERS = {
    f"{name}.{member}": inspect.getattr_static(getattr(rs, name), member)
    for name in rs.__all__
    if inspect.isclass(getattr(rs, name))
    for member in dir(getattr(rs, name))
    if not member.startswith("_")
}
PUBLIC = [*rs.__all__, *(name for name, member in MEMBERS.items() if not inspect.ismemberdescriptor(member))]


def find(name):
    return eval(name, vars(rs))


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if "```python" in page.read_text("utf-8") and page not in INTEROP_PAGES],
    ids=lambda p: p.name,
)
def test_examples_run(page):
    assert run_examples(page)


def test_each_example_of_the_readme_runs_alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = blocks(ROOT / "README.md", "python")
    assert len(examples) == 3
    for block in examples:
        assert run_blocks(ROOT / "README.md", [block])


def test_links_lead_somewhere():
    for page in PAGES:
        for target, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            path = page.parent / target if target else page
            assert path.exists(), f"{page.name}: {target}"
            assert not heading or heading in anchors(path.read_text("utf-8")), f"{page.name}: {target}#{heading}"


@pytest.mark.parametrize("name", PUBLIC)
def test_public_names_have_a_docstring_and_a_signature(name):
    item = find(name)
    assert inspect.getdoc(item)
    if callable(item) and not name.startswith("FeatureShape."):
        assert inspect.signature(item) is not None
    test = doctest.DocTestParser().get_doctest(item.__doc__, {**vars(rs), "np": np}, name, None, 0)
    assert doctest.DocTestRunner().run(test).failed == 0


def test_stubs_repeat_the_compiled_docstrings():
    """Editors cannot read a compiled module, so they show the stub's."""
    compared = 0
    package = Path(rs.__file__).parent
    for stub in package.rglob("*.pyi"):
        module = sys.modules[".".join(stub.relative_to(package.parent).with_suffix("").parts)]
        scopes = [(ast.parse(stub.read_text("utf-8")), module)]
        for tree, compiled in scopes:
            for node in tree.body:
                if isinstance(node, ast.ClassDef):
                    scopes.append((node, getattr(compiled, node.name)))
                is_documented = isinstance(node, (ast.ClassDef, ast.FunctionDef)) and ast.get_docstring(node)
                if is_documented and not node.name.startswith("__"):  # Python gives the slots its own docstrings
                    assert ast.get_docstring(node) == inspect.getdoc(getattr(compiled, node.name)).split("\n\n>>>")[0]
                    compared += 1
    assert compared > 20


def test_the_self_check():
    result = subprocess.run([sys.executable, "-m", "restride"], capture_output=True, text=True, check=True)
    assert f"restride {rs.__version__}" in result.stdout
    rows = [line.strip("|").split("|") for line in result.stdout.splitlines() if line.startswith("|")]
    assert {len(row) for row in rows} == {6}
    for job in ("NV12 to YOLO's 640 (whole ratio)", "NV12 to YOLO's 416 ", "warped", "scores to its classes"):
        assert sum(job in row[0] for row in rows) == 1
    assert "exactly NumPy's" in result.stdout


def test_the_self_check_stops_at_a_wrong_result():
    program = (
        "import restride as rs, runpy; rs.Norm = lambda divide: None; runpy.run_module('restride', {}, '__main__')"
    )
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=False)
    assert result.returncode
    assert "differs from NumPy's" in result.stderr


def test_the_index_has_every_public_name():
    index = (ROOT / "docs/api.md").read_text("utf-8")
    assert sorted(re.findall(r"^\| `(\w+)` \|", index, re.MULTILINE)) == sorted(rs.__all__)


def test_the_reference_has_an_anchor_for_every_public_name():
    """The site reads the source as text, and must find what Python finds."""
    reference = runpy.run_path(str(ROOT / "docs/site/reference.py"))["reference"](ROOT / "src/restride")
    found = {name for name in re.findall(r"\{#restride\.([\w.]+)\}", reference) if "._" not in name}
    inherited = {"FeatureShape.count", "FeatureShape.index"}  # from tuple
    types = {f"typing.{name}" for name in restride.typing.__all__}
    assert found == {*rs.__all__, *MEMBERS, "typing", *types} - inherited


def documented_in(scope):
    """The names that a module or a class documents, as editors and the reference read them, without running it."""
    for node, following in zip(scope.body, [*scope.body[1:], None]):
        if isinstance(node, (ast.ClassDef, ast.FunctionDef)) and ast.get_docstring(node):
            yield node.name
        elif isinstance(node, ast.AnnAssign) and isinstance(following, ast.Expr):
            yield node.target.id


def test_public_names_have_a_docstring_in_a_stub_or_in_python():
    documented = set()
    for path in Path(rs.__file__).parent.rglob("*.py*"):
        if path.suffix in (".py", ".pyi"):
            module = ast.parse(path.read_text("utf-8"))
            documented.update(documented_in(module))
            for node in module.body:
                if isinstance(node, ast.ClassDef):
                    documented.update((node.name, member) for member in documented_in(node))
    assert {*rs.__all__} <= documented
    calls = [f"{name}.__call__" for name in ("BoxDecoder", "Converter", "ImageProcessor")]
    for name in {*MEMBERS, *calls} - {"FeatureShape.count", "FeatureShape.index"}:  # those two are tuple's
        owner, member = name.split(".")
        assert any((base.__name__, member) in documented for base in find(owner).__mro__), name
