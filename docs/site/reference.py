"""Writes the API reference as Markdown, from the stubs and docstrings. It reads them as text, so nothing is built."""

from __future__ import annotations

import ast
import copy
import inspect
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

WIDTH = 80  # A longer signature gets a line for each parameter.
# The special methods that a reader looks up. The classes' docstrings tell of indexing.
SPECIAL = ("__call__",)
# A docstring's line such as "size:   the result's height", which lines that are indented go on from.
TERM = re.compile(r"([a-z_]+(?:, [a-z_]+)*): +(.*)")


class Definition(NamedTuple):
    file: Path
    nodes: list[ast.stmt]  # several, for an overloaded function


@cache
def parse(file: Path) -> ast.Module:
    return ast.parse(file.read_text("utf-8"))


def module_file(stem: Path) -> Path:
    """A compiled module is read from its stub."""
    return stem.with_suffix(".pyi" if stem.with_suffix(".pyi").exists() else ".py")


def name_of(node: ast.stmt) -> str | None:
    if isinstance(node, ast.AnnAssign):
        return ast.unparse(node.target)
    return ast.unparse(node.targets[0]) if isinstance(node, ast.Assign) else getattr(node, "name", None)


def look_up(file: Path, dotted: str) -> Definition | None:
    """Follows a name through the package's relative imports. It gives None for a name from elsewhere."""
    name, _, rest = dotted.partition(".")
    if nodes := [node for node in parse(file).body if name_of(node) == name]:
        return Definition(file, nodes)
    for node in ast.walk(parse(file)):
        if isinstance(node, ast.ImportFrom) and node.level and name in [alias.name for alias in node.names]:
            stem = file.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            return look_up(module_file(stem / name), rest) if rest else look_up(module_file(stem), name)
    return None


def members(owner: Definition) -> dict[str, Definition]:
    """A class's own members, and those that it inherits from the package's classes."""
    (node,) = owner.nodes
    found: dict[str, Definition] = {}
    for base in reversed(node.bases):
        if parent := look_up(owner.file, ast.unparse(base)):
            found.update(members(parent))
    for name in filter(None, map(name_of, node.body)):
        found[name] = Definition(owner.file, [member for member in node.body if name_of(member) == name])
    return found


class PublicTypes(ast.NodeTransformer):
    """Spells out private type aliases, and drops the modules from dotted names."""

    def __init__(self, file: Path) -> None:
        self.file = file

    def visit_Name(self, node: ast.Name) -> ast.expr:
        found = look_up(self.file, node.id)
        value = found and getattr(found.nodes[0], "value", None)
        if isinstance(value, (ast.Subscript, ast.BinOp)) and found.file.name != "typing.py":
            return PublicTypes(found.file).visit(copy.deepcopy(value))
        name = node.id.lstrip("_")
        return ast.Name("None" if name == "MaybeNone" else name)  # To a reader, the stubs' MaybeNone is None.

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        return node if ast.unparse(node.value) == "np" else ast.Name(node.attr)


def show(node: ast.expr, file: Path) -> str:
    return ast.unparse(PublicTypes(file).visit(copy.deepcopy(node))).replace("'", '"')


def parameters(function: ast.FunctionDef, file: Path) -> Iterator[str]:
    def parameter(argument: ast.arg, default: ast.expr | None = None) -> str:
        text = f"{argument.arg}: {show(argument.annotation, file)}"
        return f"{text} = {show(default, file)}" if default else text

    given = function.args
    positional = [*given.posonlyargs, *given.args]
    for argument, default in zip(positional, [None] * (len(positional) - len(given.defaults)) + given.defaults):
        if argument.arg not in ("self", "cls"):
            yield parameter(argument, default)
        if argument in given.posonlyargs[-1:]:
            yield "/"
    if given.vararg or given.kwonlyargs:
        yield "*" + (parameter(given.vararg) if given.vararg else "")
    yield from map(parameter, given.kwonlyargs, given.kw_defaults)
    if given.kwarg:
        yield "**" + parameter(given.kwarg)


def signatures(name: str, function: Definition) -> str:
    """An overload repeats only the parameters in which it differs from the first."""
    first, lines = list(parameters(function.nodes[0], function.file)), []
    for node in function.nodes:
        parts = list(parameters(node, function.file))
        if lines and len(parts) == len(first):
            parts = ["...", *(part for part in parts if part not in first)]
        result = "" if node.name == "__init__" else f" -> {show(node.returns, function.file)}"
        line = f"{name}({', '.join(parts)}){result}"
        if len(line) > WIDTH:
            line = f"{name}(\n" + "".join(f"    {part},\n" for part in parts) + f"){result}"
        lines.append(line)
    return "```{.python .signature}\n" + "\n".join(lines) + "\n```"


def plain_docstring(definition: Definition) -> str:
    """That of a field or a type alias is the string that follows it."""
    node = definition.nodes[0]
    if isinstance(node, (ast.ClassDef, ast.FunctionDef)):
        return ast.get_docstring(node) or ""
    strings = [other for other in ast.walk(parse(definition.file)) if isinstance(other, ast.Expr)]
    return next(
        (inspect.cleandoc(string.value.value) for string in strings if string.lineno == node.end_lineno + 1), ""
    )


def docstring(definition: Definition) -> str:
    """Doctests become code, and aligned lists of terms become definition lists."""
    paragraphs = []
    for paragraph in plain_docstring(definition).split("\n\n"):
        if paragraph.startswith(">>>"):
            paragraphs.append(f"```pycon\n{paragraph}\n```")
        elif TERM.match(paragraph):
            terms = [TERM.match(line) for line in re.sub(r"\n +", " ", paragraph).splitlines()]
            paragraphs += [f"`{term[1]}`\n:   {term[2]}" for term in terms]
        else:
            paragraphs.append(paragraph)
    return "\n\n".join(paragraphs)


def attribute_type(member: Definition) -> ast.expr | None:
    """The type of a field or a property, and None for a method."""
    node = member.nodes[0]
    if isinstance(node, ast.AnnAssign):
        return node.annotation
    return node.returns if "property" in map(ast.unparse, node.decorator_list) else None


def describe_class(name: str, definition: Definition) -> Iterator[str]:
    found = members(definition)
    if "__init__" in found:
        yield signatures(name, found["__init__"])
    yield docstring(definition)
    public = {key: member for key, member in found.items() if not key.startswith("_") or key in SPECIAL}
    types = {key: attribute_type(member) for key, member in public.items()}
    if any(types.values()):
        yield "**Attributes**"
    for key, member in public.items():
        if types[key]:
            text = " ".join(docstring(member).split())
            yield f"- `{key}: {show(types[key], member.file)}`{{#restride.{name}.{key}}} {text}"
    for key, member in public.items():
        if not types[key]:
            if key in SPECIAL:  # In braces, Markdown would read its underscores as bold.
                yield f'#### <span id="restride.{name}.{key}"></span>`{name}.{key}`'
            else:
                yield f"#### `{name}.{key}` {{#restride.{name}.{key}}}"
            yield signatures(key, member)
            yield docstring(member)


def describe_types(module: Path) -> Iterator[str]:
    for name in public_names(module):
        alias = look_up(module, name)
        choices = ", ".join(f'`"{choice}"`' for choice in ast.literal_eval(alias.nodes[0].value.slice))
        yield f"`{name}`{{#restride.typing.{name}}}\n:   {docstring(alias)} It is one of {choices}."


def public_names(module: Path) -> list[str]:
    return ast.literal_eval(look_up(module, "__all__").nodes[0].value)


def reference(package: Path) -> str:
    """Each public name and each of its members has the anchor `restride.Name` or `restride.Name.member`."""
    functions, classes = ["## Function reference"], ["## Class reference"]
    for name in public_names(package / "__init__.py"):
        definition, heading = look_up(package / "__init__.py", name), f"### `{name}` {{#restride.{name}}}"
        if isinstance(definition.nodes[0], ast.ClassDef):
            classes += [heading, *describe_class(name, definition)]
        else:
            functions += [heading, signatures(name, definition), docstring(definition)]
    types = ["## `restride.typing` {#restride.typing}", *describe_types(package / "typing.py")]
    return "\n\n".join(functions + classes + types)
