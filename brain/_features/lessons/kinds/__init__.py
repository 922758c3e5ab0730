"""The kinds of mistake. To add one, write a `Kind` in the module that suits it and list it here."""

from brain._features.lessons.kinds import environment, paths, shell, usage
from brain._features.lessons.mistake import Kind

# Where an output matches the errors of several kinds, the first wins.
KINDS = (
    shell.REFUSED,
    shell.GLOB,
    shell.EQUALS,
    shell.RESERVED,
    shell.DIALECT,
    shell.BACKSLASH,
    environment.PROGRAM,
    usage.OPTION,
    usage.SUBCOMMAND,
    usage.SCRIPT,
    paths.PROJECT,
    environment.SETUP,
    paths.IGNORED,
    shell.CONTINUATION,
    paths.EXECUTABLE,
    shell.TRANSLATION,
    environment.MODULE,
    shell.IN_PLACE,
    shell.SHIM,
    usage.VALUE,
    usage.ARGUMENTS,
    shell.SYNTAX,
    usage.SCHEMA,
    usage.ENDPOINT,
    usage.USAGE,
    paths.PATH,
    # These have no errors of their own.
    environment.NEEDS,
    environment.FIRST,
    paths.FOLDER,
    shell.ESCAPING,
    shell.QUOTING,
    usage.TOOL,
    usage.UNEXPLAINED,
    Kind("written", retires_by="never"),
)
BY_NAME = {kind.name: kind for kind in KINDS}
