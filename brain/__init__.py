"""plainbrain: lessons, open loops and guidelines for an AI agent, kept in plain files.

The public surface is what this module exports, and what `Brain` offers without an underscore.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from brain._api.brain import Brain
    from brain._senses.errors import BrainError, BrainWarning, InputError

__all__ = ["Brain", "BrainError", "BrainWarning", "InputError"]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        # On first use: the hook imports this package around every tool call.
        if name not in __all__:
            raise AttributeError(f"module 'brain' has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module("brain._api.brain" if name == "Brain" else "brain._senses.errors"), name)
