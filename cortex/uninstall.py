"""`brain uninstall`."""

from functools import partial

from brain import Brain
from cortex._command import Result, command
from cortex._installing import carry_out, host_argument, user_option
from cortex._options import yes_option


@command("uninstall", example="brain uninstall claude-code", dry_run=True)
@host_argument
@user_option
@yes_option
def main(brain: Brain, host: str, user: bool, yes: bool) -> Result:
    """Take out what `install` put in.

    The host's files are left as they were, with any edits of yours since. The brain itself stays.
    """
    uninstall = partial(brain.hosts.uninstall, host, user=user)
    return carry_out(brain, uninstall, yes, f"Uninstalled. The brain is still at {brain.path}.")


if __name__ == "__main__":
    main()
