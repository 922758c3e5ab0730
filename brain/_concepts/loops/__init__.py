"""Loops: open questions that watch the activity for their answers."""

from brain._concepts.loops.changes import close, decide, follow, reopen
from brain._concepts.loops.lines import Impact, brief, doubts, impact, inbox, resonances, shown, status
from brain._concepts.loops.model import LOOPS, Loop, LoopSettings, Match
from brain._concepts.loops.scanning import close_by_task, scan, scan_by_meaning, scan_by_words
from brain._store.offer import Offer, Stage, Step

__all__ = [
    "LOOPS",
    "Impact",
    "Loop",
    "Match",
    "close",
    "close_by_task",
    "decide",
    "doubts",
    "follow",
    "impact",
    "reopen",
    "resonances",
    "scan",
    "shown",
]

OFFER = Offer(
    settings=(LoopSettings,),
    collections=(LOOPS,),
    steps=(Step("loops", Stage.LEARN, scan_by_words), Step("loops", Stage.LEARN, scan_by_meaning, slow=True)),
    brief=brief,
    inbox=inbox,
    status=status,
)
