"""The kinds of mistake. To add one, write a `Kind` in the module that suits it and list it here."""

from brain._features.lessons.kinds import environment, host, paths, shell, usage
from brain._features.lessons.mistake import Kind

# Where an output matches the errors of several kinds, the first wins.
KINDS = (
    host.REFUSED,
    host.HANG,
    shell.GLOB,
    shell.EQUALS,
    shell.RESERVED,
    shell.DIALECT,
    shell.BACKSLASH,
    shell.BACKTICKS,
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
    environment.ATTRIBUTE,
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
    environment.BROKEN,
    paths.FOLDER,
    shell.ESCAPING,
    shell.QUOTING,
    shell.PIPED,
    usage.CORRECTED,
    host.TOOL,
    usage.UNEXPLAINED,
    Kind("written", retires_by="never"),
)
BY_NAME = {kind.name: kind for kind in KINDS}
