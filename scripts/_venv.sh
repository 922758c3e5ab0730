# Sourced by the other scripts. `need_venv [EXTRA]` installs the project in .venv unless it is current.
repo=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)
venv=$repo/.venv

find_python() {
    for python in ${PYTHON:+"$PYTHON"} python3 python3.14 python3.13 python3.12 python3.11 python; do
        "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && return
    done
    echo "plainbrain needs Python 3.11 or later. Install it, or set PYTHON to its path." >&2
    exit 3
}

need_venv() {
    stamp=$venv/installed-${1:-base}
    # An editable install holds a copy of the starter folders, so a change to them reinstalls too.
    if [ -f "$stamp" ] && [ -z "$(cd "$repo" &&
        find pyproject.toml habits mutations reflexes weights -type f ! -name '*.pyc' -newer "$stamp")" ]; then
        return
    fi
    echo "Setting up $venv ..." >&2
    [ -x "$venv/bin/pip" ] || { find_python && "$python" -m venv "$venv"; }
    "$venv/bin/python" -m pip install --quiet --quiet --editable "$repo${1:+[$1]}" >&2
    "$venv/bin/python" -m compileall -q "$repo/brain" "$repo/cortex"
    touch "$stamp" "$venv/installed-base"
}
