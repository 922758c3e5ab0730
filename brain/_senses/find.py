"""Finding a brain, the repository around it, and the user's own folders."""

import os
import zlib

from brain._senses.system import is_within, path_key

FOLDER = ".brain"
BRAINMD_FOLDER = "brain"

# Git's variables for settings and for reaching a remote.
_GIT_KEPT = (
    *("GIT_CONFIG_", "GIT_EXEC_PATH", "GIT_CEILING", "GIT_DISCOVERY"),
    *("GIT_SSH", "GIT_SSL", "GIT_HTTP", "GIT_PROXY", "GIT_ASKPASS", "GIT_ALLOW_PROTOCOL", "GIT_PROTOCOL_"),
)


def find_brain(cwd: str) -> str | None:
    """`BRAIN_ROOT`, else the project's own brain, else the one kept for it in the data folder."""
    if named := os.environ.get("BRAIN_ROOT"):
        return brain_at(named)
    return own_brain(cwd) or kept_brain(cwd)


def own_brain(cwd: str) -> str | None:
    """The nearest brain at or above `cwd`, else that of the main git worktree.

    One that lies above an excluded folder does not reach into it.
    """
    folders = ancestors(cwd)
    for folder in folders:
        if found := brain_in(folder):
            is_shut_out = folder != folders[0] and is_excluded(cwd) and not is_excluded(folder)
            return None if is_shut_out else found
    for folder in folders:
        if os.path.isfile(os.path.join(folder, ".git")):
            main = os.path.dirname(git_folder(folder))
            return brain_in(os.path.join(main, os.path.relpath(cwd, folder))) or brain_in(main)
    return None


def kept_brain(cwd: str) -> str | None:
    """The brain in the data folder that serves `cwd`, unless the user has excluded that folder."""
    if not os.path.isdir(projects_folder()) or is_excluded(cwd):
        return None
    root = os.path.join(project_entry(project_around(cwd)), FOLDER)
    return root if is_brain(root) else None


def project_around(cwd: str) -> str:
    """The project that `cwd` is in: its repository, else the nearest known project, else itself."""
    folders = ancestors(os.path.realpath(cwd))
    known = (folder for folder in folders if os.path.isdir(project_entry(folder)))
    return repository_around(cwd) or next(known, folders[0])


def repository_around(cwd: str) -> str | None:
    """The main worktree of the repository that `cwd` is in. A home folder kept in git does not count."""
    if (top := worktree_around(os.path.realpath(cwd))) is None or is_within(home(), top):
        return None
    shared = os.path.realpath(git_folder(top))
    if os.path.basename(shared).startswith("."):
        return os.path.dirname(shared)
    # A bare repository or a submodule, whose worktrees have only this folder in common.
    is_linked = os.path.isfile(link := os.path.join(top, ".git")) and _follow(link, top) != git_folder(top)
    return shared if is_linked else top


def worktree_around(folder: str) -> str | None:
    """The nearest folder with a `.git`, at or above this one."""
    return next((each for each in ancestors(folder) if os.path.exists(os.path.join(each, ".git"))), None)


def project_entry(project: str) -> str:
    """The folder, in the data folder, that records a project and holds its brain if it has none itself."""
    key = os.fsencode(path_key(project))
    name = "".join(c if c.isalnum() else "-" for c in os.path.basename(path_key(project))[:40])
    return os.path.join(projects_folder(), f"{name}-{zlib.crc32(key):08x}{zlib.adler32(key):08x}")


def is_excluded(cwd: str) -> bool:
    """Whether the user has excluded this folder, one above it, or the repository that it is a worktree of."""
    if not (folders := excluded()):
        return False
    places = os.path.realpath(cwd), repository_around(cwd) or ""
    return any(is_within(place, folder) for place in places for folder in folders)


def excluded() -> list[str]:
    """The folders in which no brain is kept for the user."""
    return [folder for folder in exclusions().values() if folder]


def exclusions() -> dict[str, str]:
    """Each line of the user's list, with the folder that it names, or "" for a remark."""
    try:
        with open(exclusions_file(), "rb") as file:
            lines = map(os.fsdecode, file.read().removeprefix(b"\xef\xbb\xbf").splitlines())
    except FileNotFoundError:
        return {}
    paths = {line: os.path.expanduser(line.strip()) for line in lines}
    return {line: os.path.realpath(path) if os.path.isabs(path) else "" for line, path in paths.items()}


def exclusions_file() -> str:
    return os.path.join(config_folder(), "excluded")


def brain_at(path: str) -> str | None:
    """The brain that a user means by `path`: the one in that folder, or the folder itself."""
    path = os.path.abspath(os.path.expanduser(path))
    return brain_in(path) or (path if is_brain(path) else None)


def brain_to_adopt(path: str) -> str | None:
    """The brain that a new one at `path` would replace or shadow."""
    parent, name = os.path.split(path)
    return brain_at(path) or (brain_in(parent) if name == FOLDER else None)


def brain_in(project: str) -> str | None:
    """The brain that is directly inside a project's folder, if there is one."""
    for name in (FOLDER, BRAINMD_FOLDER):
        if is_brain(path := os.path.normpath(os.path.join(project, name))):
            return path
    return None


def is_brain(path: str) -> bool:
    """Whether a folder is a brain: it has the pathways file or the log.

    A `mutations/` with source code in it is a project's own.
    """
    if os.path.isfile(os.path.join(path, "weights", "pathways.json")):
        return True
    log = os.path.join(path, "mutations")
    if not os.path.isdir(log):
        return False
    return all(name.endswith((".jsonl", ".json", ".md")) or name[0] == "." for name in os.listdir(log))


def ancestors(path: str) -> list[str]:
    """`path` and each folder above it, nearest first."""
    folders = [os.path.abspath(path)]
    while (parent := os.path.dirname(folders[-1])) != folders[-1]:
        folders.append(parent)
    return folders


def git_folder(worktree: str) -> str:
    """The `.git` folder that all worktrees of a repository share. Starting git would cost too much here."""
    path = os.path.join(worktree, ".git")
    if os.path.isfile(path):
        path = _follow(path, worktree)
    link = os.path.join(path, "commondir")
    return _follow(link, path) if os.path.isfile(link) else path


def git_environment() -> dict[str, str]:
    """The environment without what, as in a project's git hook, points git at a repository or an index."""
    return {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name.startswith(_GIT_KEPT)
    }


def read_git(folder: str, *arguments: str, seconds: float, given: str = "") -> str:
    """What git prints in a folder. Raises OSError if it is missing, fails or takes longer."""
    import subprocess

    try:
        output = subprocess.check_output(
            ["git", "-c", "core.fsmonitor=false", *arguments],
            cwd=folder,
            env=git_environment(),
            input=os.fsencode(given),
            stderr=subprocess.DEVNULL,
            timeout=seconds,
        )
    except subprocess.SubprocessError as error:
        raise OSError(error) from error
    return os.fsdecode(output)


def _follow(link: str, base: str) -> str:
    with open(link, "rb") as file:
        return os.path.normpath(os.path.join(base, os.fsdecode(file.read()).removeprefix("gitdir:").strip()))


def personal_brain() -> str:
    """The path of the user's personal brain, whether or not it exists.

    It is not `~/.brain`: every project under the home folder would find that one, and write into it.
    """
    return os.path.join(data_folder(), "personal")


def projects_folder() -> str:
    return os.path.join(data_folder(), "projects")


def data_folder() -> str:
    return os.path.abspath(os.path.join(user_folder("XDG_DATA_HOME", "~/.local/share"), "plainbrain"))


def home() -> str:
    return real("~")


def real(path: str) -> str:
    """A path with its `~` and its links resolved."""
    return os.path.realpath(os.path.expanduser(path))


def config_folder() -> str:
    """The folder of the user's own settings.

    It is the one place, beside flags and the environment, that may say what runs.
    """
    return os.path.join(user_folder("XDG_CONFIG_HOME", "~/.config"), "plainbrain")


def user_folder(variable: str, default: str) -> str:
    """A folder that the user can move with an environment variable."""
    return os.environ.get(variable) or os.path.expanduser(default)
