"""MkDocs' hooks. The pages are written for GitHub, and these make a site of them."""

from __future__ import annotations

import os
import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page
from reference import public_names, reference

ROOT = Path(__file__).resolve().parents[2]
DOCS, PACKAGE = ROOT / "docs", ROOT / "src/restride"
# The files outside docs/ that the manual links to, and their pages on the site.
OUTSIDE = {
    ROOT / "README.md": "index.md",
    ROOT / "CHANGELOG.md": "changelog.md",
    ROOT / "CONTRIBUTING.md": "contributing.md",
    ROOT / "LICENSE": "license.md",
    PACKAGE / "core/isa/primitives.md": "primitives.md",
    **{path: f"example-{path.stem}.md" for path in ROOT.glob("examples/*.py")},
}
LINK_TARGET = re.compile(r"(?<=\]\()(?!http)[^)#\s]+(?=[)#])")


def on_files(files: Files, config: MkDocsConfig) -> Files:
    for path, name in OUTSIDE.items():
        text = path.read_text("utf-8")
        if path.suffix != ".md":  # It is shown as it is, and kept out of the search.
            language = "python" if path.suffix == ".py" else "text"
            text = f"---\nsearch:\n  exclude: true\n---\n# {path.name}\n\n```{language}\n{text}```\n"
        files.append(File.generated(config, name, content=text))
    return files


def on_page_markdown(markdown: str, page: Page, **_: object) -> str:
    source = next((path for path, name in OUTSIDE.items() if name == page.file.src_uri), DOCS / page.file.src_uri)
    if source.suffix != ".md":
        return markdown

    def on_the_site(link: re.Match[str]) -> str:
        target = (source.parent / link[0]).resolve()
        return OUTSIDE.get(target) or os.path.relpath(target, DOCS)

    markdown = LINK_TARGET.sub(on_the_site, markdown).replace("<details>", "<details markdown>")
    if source.name == "api.md":  # Each name in its tables leads to the reference, which follows them.
        markdown = re.sub(r"^\| `(\w+)` \|", r"| [`\1`](#restride.\1) |", markdown, flags=re.MULTILINE)
        return f"{markdown}\n{reference(PACKAGE)}"
    return markdown


def on_post_build(config: MkDocsConfig) -> None:
    html = Path(config.site_dir, "api.html").read_text("utf-8")
    if missing := [name for name in public_names(PACKAGE / "__init__.py") if f'id="restride.{name}"' not in html]:
        raise PluginError(f"the reference has no anchor for {', '.join(missing)}")
    if shown := re.findall(r"\{#restride.*?\}", html):
        raise PluginError(f"the reference shows these anchors as text: {', '.join(shown)}")
