"""Git's merge driver, for state files and reflexes."""

from importlib.resources import files as package_files
from pathlib import Path, PurePosixPath

from brain._app.plugins import plugins
from brain._features.reflexes import block, scripts
from brain._store import git
from brain._store.layout import Document
from brain._store.merge import merge


def merge_file(base: Path, ours: Path, theirs: Path, name: str) -> None:
    """Merge three versions of a state file or a reflex into `ours`, as git expects.

    Raises ValueError if a person has to resolve it.
    """
    if (path := PurePosixPath(name)).parent.name == scripts.FOLDER:
        _merge_reflex(base, ours, theirs, path.name)
    else:
        _merge_state_file(base, ours, theirs, name)


def _merge_state_file(base: Path, ours: Path, theirs: Path, name: str) -> None:
    layouts = {
        file: each.layout for plugin in plugins() for each in plugin.collections for file in each.files
    }
    layout = next((layouts[file] for file in layouts if f"/{name}".endswith(f"/{file}")), None)
    if layout is None:
        raise ValueError("it is not a state file that this version knows")
    texts = [path.read_text(encoding="utf-8-sig") for path in (base, ours, theirs)]
    merged = merge(*(layout.parse(text) if text.strip() else Document([], {}) for text in texts))
    items = {item["id"]: layout.render_item(item) for item in merged.items}
    ours.write_bytes(layout.render(merged.rest, items).encode())


def _merge_reflex(base: Path, ours: Path, theirs: Path, name: str) -> None:
    """Merge a script's thresholds by name and the rest by line.

    Where both sides moved a number, the log decides later.
    """
    shipped = package_files("_brain_starter") / scripts.FOLDER / name
    if not base.stat().st_size and shipped.is_file():  # Brains that were started apart.
        base.write_bytes(shipped.read_bytes())
    texts = {path: path.read_bytes().decode() for path in (base, ours, theirs)}
    old, mine, yours = ({each.name: each.value for each in block.thresholds(text)} for text in texts.values())
    values = yours | {key: value for key, value in mine.items() if value != old.get(key)}
    for path, text in texts.items():
        path.write_bytes(block.patched(text, values).encode())
    labels = ("-L", "ours", "-L", "base", "-L", "theirs")
    if git.ask_project(Path.cwd(), "merge-file", *labels, str(ours), str(base), str(theirs)) is None:
        raise ValueError("both sides changed the same lines")
