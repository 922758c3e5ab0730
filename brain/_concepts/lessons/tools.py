"""The causes behind failures of a host's other tools. All of them have to recur."""

import re

from brain._concepts.lessons import signs
from brain._concepts.lessons.cause import Cause
from brain._concepts.lessons.reading import Output, quoted, signature
from brain._senses.text import one_line
from brain._senses.triggers import VOICE
from brain._store.activity import Event


def cause_of(event: Event) -> Cause | None:
    output = Output(event.output)
    if not output.lines or VOICE in output.text or output.shows(signs.INTERRUPTED):
        return None
    tool, line = one_line(event.tool or event.text.split()[0], 60), output.lines[0]
    for wordings, advice in signs.TOOL_ADVICE.items():
        if seen := next(output.find(wordings), None):
            return Cause("tool", advice, f"{tool} fails with {quoted(seen.line)}. {advice}", sure=False)
    if Output(line).shows(signs.TOOL_STATE):
        return None
    if output.shows(signs.TOOL_TARGET):
        target = re.sub(r"^(\w+://[^/]*).*", r"\1", one_line(event.text.removeprefix(tool)))
        tool = f"{tool} of `{one_line(target, 80).replace('`', '')}`" if target else tool
    return Cause(
        "tool", f"{tool} {signature(line)}", f"{tool} keeps failing with {quoted(line)}.", sure=False
    )
