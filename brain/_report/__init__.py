"""The report: one HTML page that needs no server and no network. Making it changes nothing."""

import re
import shlex
from base64 import b64encode
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from brain._core.brain import OpenBrain
from brain._report.charts import day, hour
from brain._report.page import gather
from brain._senses.text import clip, count, one_line, visible

_TEXT_LIMIT = 500
_BLOCK_LIMIT = 40_000
# As in Markdown, a run of backticks opens code and an equal run closes it. So does the end of a cut text.
_CODE = re.compile(r"(?<!`)(`+)(?!`)(.+?)(?:(?<!`)\1(?!`)|(?<=…)$)")


def render(brain: OpenBrain) -> str:
    """The report as one HTML page, with its styles and script inline."""
    templates = Environment(
        loader=PackageLoader(__name__),
        autoescape=True,
        finalize=_shown,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "count": count,
        "day": day,
        "hour": hour,
        "block": _block,
        "prose": _prose,
        "shell": shlex.quote,
        "percent": "{:.0%}".format,
    }
    style, script = _asset("style.css"), _asset("script.js")
    # Were any text to get past the escaping, it could still neither run nor fetch.
    policy = (
        f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; "
        "base-uri 'none'; form-action 'none'"
    )
    return templates.get_template("page.html").render(
        page=gather(brain), style=style, script=script, policy=policy
    )


def _shown(value: object) -> object:
    """Round a number, or cut a text and strip its control characters.

    Every value passes here on its way into the page.
    """
    if isinstance(value, float):
        return f"{round(value, 2):g}"
    if isinstance(value, str) and not isinstance(value, Markup):
        return visible(value if len(value) <= _TEXT_LIMIT else value[:_TEXT_LIMIT] + "…")
    return value


def _block(text: str) -> Markup:
    """Escape one of the few texts that may be long, and cut it to a higher limit."""
    return escape(visible(clip(text, _BLOCK_LIMIT)))


def _prose(text: str, limit: int = 800) -> Markup:
    """Escape a text, and show what it has between backticks as code."""
    escaped = str(escape(one_line(text, limit)))
    return Markup(_CODE.sub(lambda found: f"<code>{found[2].strip()}</code>", escaped))


def _asset(name: str) -> Markup:
    return Markup(files(__name__).joinpath("templates", name).read_text(encoding="utf-8"))


def _hash(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
