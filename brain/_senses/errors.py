"""Errors meant for a person: each names its cause and the way out."""


class BrainError(Exception):
    """Something could not be done. Commands exit 3."""


class InputError(BrainError, ValueError):
    """The caller asked for something that makes no sense. Commands exit 2."""


class BrainWarning(UserWarning):
    """Something worth knowing that did not stop the work."""


def warn(message: str) -> None:
    import warnings

    warnings.warn(message, BrainWarning, stacklevel=2)
