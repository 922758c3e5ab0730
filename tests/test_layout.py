"""The rules of the layout that import-linter's contracts cannot state."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import grimp
import pytest

from brain._app.plugins import PLUGINS

ROOT = Path(__file__).parents[1]
FEATURES = [name.split(".")[1] for name in PLUGINS if name.startswith("_features.")]


@pytest.fixture(scope="module")
def imports():
    """What each module imports, lazily or not."""
    graph = grimp.build_graph("brain", "cortex", exclude_type_checking_imports=True, cache_dir=None)
    return {name: graph.find_modules_directly_imported_by(name) - {name} for name in graph.modules}


def test_each_feature_is_one_listed_folder_with_a_model_and_a_plugin():
    folders = {path.parent for path in ROOT.glob("brain/_features/*/__init__.py")}
    assert {folder.name for folder in folders} == set(FEATURES)
    assert all((folder / name).exists() for folder in folders for name in ("model.py", "plugin.py"))


def test_a_feature_imports_only_those_listed_before_it(imports):
    def place(module):
        return FEATURES.index(module.split(".")[2]) if module.startswith("brain._features.") else -1

    pairs = [(one, other) for one in imports if place(one) >= 0 for other in imports[one]]
    assert [(one, other) for one, other in pairs if place(other) > place(one)] == []


def test_there_is_no_import_circle(imports):
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports)


def test_commands_take_only_records_from_below_the_api():
    """So whatever they do goes through it. The hook and the merge driver are no commands."""
    paths = (path for path in ROOT.glob("cortex/*.py") if path.stem not in ("_hook", "_merge"))
    nodes = (node for path in paths for node in ast.walk(ast.parse(path.read_bytes())))
    functions = [
        f"{node.module}.{name.name}"
        for node in nodes
        if isinstance(node, ast.ImportFrom) and node.module.startswith("brain._")
        if not (node.module.startswith(("brain._api", "brain._senses")) or node.module.endswith(".model"))
        for name in node.names
        if name.name[0].islower()
    ]
    assert functions == []
