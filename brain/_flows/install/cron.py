"""The line for a crontab. It is printed and not installed, as there is no safe way to share a crontab."""

import shlex
from pathlib import Path

from brain._flows.install import programs

NAME = "cron"
ADVICE = "Add this line with `crontab -e`:"
PARTING_ADVICE = "Remove this line with `crontab -e`:"


def line(root: Path) -> str:
    path = programs.path_for("git")
    # Cron mails whatever is printed, and takes a bare % for the end of the command.
    command = f"PATH={shlex.quote(path)} {shlex.join(programs.brain(root, 'tick'))} >/dev/null"
    return "*/15 * * * * " + command.replace("%", "\\%")
