"""Pathways: behaviours whose weights follow their outcomes."""

from brain._concepts.pathways.changes import adjust, ensure, lift_to_floors, near_miss, prune, record, review
from brain._concepts.pathways.instincts import inbox
from brain._concepts.pathways.lines import brief, named
from brain._concepts.pathways.model import BY_JOB, PATHWAYS, Pathway, PathwaySettings
from brain._store.offer import Offer, Stage, Step

__all__ = [
    "BY_JOB",
    "PATHWAYS",
    "Pathway",
    "PathwaySettings",
    "adjust",
    "ensure",
    "lift_to_floors",
    "named",
    "near_miss",
    "record",
    "review",
]

OFFER = Offer(
    settings=(PathwaySettings,),
    collections=(PATHWAYS,),
    steps=(Step("review", Stage.REVIEW, review),),
    brief=brief,
    inbox=inbox,
    prune=prune,
)
