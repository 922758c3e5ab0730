"""plainbrain: lessons, open loops and guidelines for an AI agent, kept in plain files.

The public surface is what this module exports, and what `Brain` and `Machine` offer without an underscore.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from brain._api.brain import Brain
    from brain._api.machine import Machine
    from brain._senses.errors import BrainError, BrainWarning, InputError

__all__ = ["Brain", "BrainError", "BrainWarning", "InputError", "Machine"]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        # On first use: the hook imports this package around every tool call.
        if name not in __all__:
            raise AttributeError(f"module 'brain' has no attribute {name!r}")
        from importlib import import_module

        module = f"_api.{name.lower()}" if name in ("Brain", "Machine") else "_senses.errors"
        return getattr(import_module(f"brain.{module}"), name)
