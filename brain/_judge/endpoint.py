"""A judge behind an OpenAI-compatible endpoint. Needs the `llm` extra."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import urlsplit

import msgspec

from brain._judge.choice import Endpoint
from brain._judge.errors import (
    BadReplyError,
    BusyError,
    JudgeError,
    NoCreditError,
    UnavailableError,
    says_no_credit,
)
from brain._senses import clock

_ABOUT_THIS_REQUEST = {400, 403, 413, 422}  # Too long, or flagged by moderation.
_RETRYABLE_STATUSES = {408, 409, 429, 500, 502, 503, 504, 529}
_ABOUT_THE_FORMAT = re.compile(
    r"response[ _]format|json[ _]schema|structured[ _]output|handle the requested parameters", re.IGNORECASE
)
_RETRY_IN = re.compile(r"(?:retry in |retryDelay\W+)(\d+(?:\.\d+)?)s")  # Gemini says it in the body.
_LONGEST_WAIT = 3600


class _Message(msgspec.Struct):
    content: str | None = None


class _Choice(msgspec.Struct):
    message: _Message | None = None
    finish_reason: str | None = None
    error: Any = None


class _Embedding(msgspec.Struct):
    embedding: list[float]
    index: int = 0


class _Body(msgspec.Struct):
    choices: list[_Choice] | None = None
    data: list[_Embedding] | None = None
    error: Any = None


class EndpointJudge:
    """A client for an OpenAI-compatible endpoint, for answers and for embeddings."""

    def __init__(self, endpoint: Endpoint) -> None:
        try:
            import openai
        except ImportError:
            raise UnavailableError("an endpoint needs: pip install 'plainbrain[llm]'") from None
        key = os.environ.get(endpoint.key_env, "").strip() if endpoint.key_env else "none"
        if not key:
            raise UnavailableError(f"the variable that `key_env` names, {endpoint.key_env}, is not set")

        class Client(openai.OpenAI):
            @property
            def default_headers(self) -> dict[str, Any]:
                """Ours alone. The client's own come from OPENAI_ORG_ID, OPENAI_CUSTOM_HEADERS and others."""
                json = "application/json"
                ours = {"Accept": json, "Content-Type": json, "User-Agent": self.user_agent}
                return ours | {"Authorization": f"Bearer {key}"}

        self._endpoint, self._takes_schemas = endpoint, True
        # Always a key of our own, or the client would send OPENAI_API_KEY to whatever address this is.
        # No retries either: it would repeat a "no credit" 429, and its calls would go uncounted.
        self._client = Client(base_url=endpoint.url, api_key=key, timeout=endpoint.timeout, max_retries=0)

    def reply(self, prompt: str, schema: dict[str, Any]) -> str:
        # Without this, OpenRouter may pick a provider that ignores the schema.
        routed = urlsplit(self._endpoint.url).hostname == "openrouter.ai"
        strict = {"type": "json_schema", "json_schema": {"name": "answer", "strict": True, "schema": schema}}
        try:
            body = self._post(
                self._client.chat.completions.with_raw_response.create,
                messages=[{"role": "user", "content": prompt}],
                response_format=strict if self._takes_schemas else {"type": "json_object"},
                extra_body={"provider": {"require_parameters": True}} if routed else None,
            )
        except JudgeError as error:
            if self._takes_schemas and _ABOUT_THE_FORMAT.search(str(error)):
                self._takes_schemas = False  # The prompt holds the schema too.
                raise BusyError(str(error), wait=0) from None  # The panel asks again, and counts that call.
            raise
        choice = body.choices[0] if body.choices else _Choice()
        if choice.error:
            raise _classify_error(choice.error)
        if choice.finish_reason in ("error", "length", "content_filter"):
            raise BadReplyError(f"the reply was cut off ({choice.finish_reason})")
        if not choice.message or not choice.message.content:
            raise BadReplyError("the reply was empty")
        return choice.message.content

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        create = self._client.embeddings.with_raw_response.create
        rows = self._post(create, input=list(texts), encoding_format="float").data or []
        if len(rows) != len(texts):
            raise BadReplyError(f"{len(rows)} embeddings came back for {len(texts)} texts")
        return [row.embedding for row in sorted(rows, key=lambda row: row.index)]

    def _post(self, create: Callable[..., Any], **request: Any) -> _Body:
        import openai

        try:
            body = msgspec.json.decode(create(model=self._endpoint.model, **request).content, type=_Body)
        except openai.APIStatusError as error:
            raise _classify_error(error.body, error.status_code, _wait(error.response.headers)) from None
        except openai.APITimeoutError:
            raise UnavailableError(f"no reply within {self._endpoint.timeout:g} seconds") from None
        except openai.APIConnectionError as error:
            raise UnavailableError(f"cannot reach {self._endpoint.url}: {error.__cause__}") from None
        except msgspec.DecodeError:
            raise UnavailableError(
                f"{self._endpoint.url} does not answer as an OpenAI endpoint does"
            ) from None
        if body.error:  # A failure during generation comes with status 200.
            raise _classify_error(body.error)
        return body


def _classify_error(error: object, status: int | None = None, wait: float | None = None) -> JudgeError:
    """The JudgeError that fits an endpoint's error body and HTTP status."""
    if isinstance(error, list) and error and isinstance(error[0], dict):  # As Gemini wraps it.
        error = error[0].get("error", error[0])
    fields = error if isinstance(error, dict) else {"message": error}
    code = fields.get("code")
    status = status or (code if isinstance(code, int) else 500)
    message = f"{status} {fields.get('message') or error}"
    if wait is None and (said := _RETRY_IN.search(str(error))):
        wait = float(said[1])
    seconds = 1 if wait is None else min(max(0, wait), _LONGEST_WAIT)
    if status == 402 and wait is not None:  # OpenRouter: too much is in flight, but there is credit.
        return BusyError(message, seconds)
    if status == 402 or says_no_credit(str(error)):
        return NoCreditError(f"no credit: {message}")
    if status in _RETRYABLE_STATUSES:
        return BusyError(message, seconds)
    return BadReplyError(message) if status in _ABOUT_THIS_REQUEST else UnavailableError(message)


def _wait(headers: Mapping[str, str]) -> float | None:
    """The seconds that the headers ask to wait, in any of their three forms."""
    for name, a_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(ValueError):
            return float(headers.get(name, "")) / a_second
    with suppress(ValueError, OverflowError):
        until = parsedate_to_datetime(headers.get("retry-after", ""))
        return (until.replace(tzinfo=until.tzinfo or UTC) - clock.now()).total_seconds()
    return None
