"""Git's merge driver for state files and reflexes: `python -m cortex._merge BASE OURS THEIRS PATH`."""

import sys
from pathlib import Path

from brain._app.history.merge_driver import merge_file

if __name__ == "__main__":
    base, ours, theirs, name = sys.argv[1:]
    try:
        merge_file(Path(base), Path(ours), Path(theirs), name)
    except ValueError as error:
        sys.exit(f"plainbrain cannot merge {name}: {error}")
