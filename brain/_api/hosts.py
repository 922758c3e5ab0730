"""`brain.hosts`."""

import os
from pathlib import Path

from brain._api.namespace import Namespace
from brain._app import export, install
from brain._app.doctor import Finding, one_brain
from brain._app.export import Exported
from brain._app.install.plan import Installation


class Hosts(Namespace):
    def install(
        self,
        host: str,
        *,
        mcp: bool = False,
        user: bool = False,
        replace_brainmd: bool = False,
        repair: bool | None = None,
    ) -> Installation:
        """Wire this brain into a host. Safe to repeat; within `dry_run()` it only says what it would do.

        `repair` turns cures and repairs on or off, with `user` in every project. None changes nothing.
        """
        return install.install(
            self._brain, host, mcp=mcp, user=user, replace_brainmd=replace_brainmd, repair=repair
        )

    def uninstall(self, host: str, *, user: bool = False) -> Installation:
        """Take out what `install` put in."""
        return install.uninstall(self._brain, host, user=user)

    def export(self, path: str | os.PathLike[str] = "AGENTS.md") -> Exported:
        """Keep one marked block in an instruction file: guidelines, recipes and the project's lessons."""
        return export.export(self._brain, Path(path).expanduser())

    def doctor(self) -> list[Finding]:
        """What is working and what is not, each problem with its cure."""
        return one_brain.examine(self._brain)
