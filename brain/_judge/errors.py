"""What can go wrong when a model is asked, sorted by what to do about it."""

import re

from brain._senses.errors import BrainError
from brain._senses.secrets.mask import mask
from brain._senses.text import one_line

_NO_CREDIT = re.compile(
    r"credit[ _]balance(?: is too low|_exhausted)|insufficient[ _](?:quota|credits?)"
    # Banks and wallets say these too, so they need a provider's status code or advice beside them.
    r"|\b402\b.{0,80}insufficient[ _](?:funds|balance)"
    r"|insufficient[ _](?:funds|balance).{0,80}(?:credits|billing|recharge|\b402\b)"
    r"|billing_error|(?:spend|usage)[ _]limit[ _](?:exceeded|reached)|exceeded your current quota"
    r"|(?:hit|reached) your (?:[\w-]{1,20} ){0,3}(?:usage |spend |spending )?limit"
    r"|requires more credits|out of (?:credits|extra usage)|402 payment required"
    r"|check your plan and billing",
    re.IGNORECASE,
)
# Gemini speaks of quota and billing for every limit, and only the details tell a passing one.
_RATE_LIMIT = re.compile(r"per[ _]?minute|please retry in \d|gemini-api/docs/rate-limits", re.IGNORECASE)
_ALLOWANCE = re.compile(r"per[ _]?day|limit: 0\b|insufficient|credit", re.IGNORECASE)


def says_no_credit(text: str) -> bool:
    """Whether a provider's error says that the money or the plan's allowance has run out."""
    passes = _RATE_LIMIT.search(text) and not _ALLOWANCE.search(text)
    return bool(_NO_CREDIT.search(text)) and not passes


class JudgeError(BrainError):
    """A call to a model failed. The message is masked and cut to one line."""

    def __init__(self, message: str) -> None:
        # Providers quote the key that they refuse.
        super().__init__(one_line(mask(message[:4000]), 300))


class BadReplyError(JudgeError):
    """This question got no usable reply. Another may."""


class UnavailableError(JudgeError):
    """The judge cannot answer anything for now."""


class NoCreditError(UnavailableError):
    """The provider reports no credit, so asking again will not help until someone pays."""


class BusyError(UnavailableError):
    """The provider is busy, and worth another try after `wait` seconds."""

    def __init__(self, message: str, wait: float = 1) -> None:
        super().__init__(message)
        self.wait = wait
