"""What a `memo_enrich` hook may answer. A model wrote it, so it is checked and cut to size."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import AfterValidator, ConfigDict, Field, OnErrorOmit, StringConstraints

from tekmemo_git.model.encoding import compact_json
from tekmemo_git.model.errors import MemoError
from tekmemo_git.model.inputs import JsonObject, Model, validate
from tekmemo_git.model.rows import Json
from tekmemo_git.system.terminal import one_line, printable

_MOST_ITEMS = 12
_MOST_WORDS = 5
_MAX_DATA = 4_000


def _line(longest: int) -> AfterValidator:
    return AfterValidator(lambda text: one_line(printable(text), longest))


def _small(data: Json) -> Json:
    if len(compact_json(data)) > _MAX_DATA:
        raise ValueError(f"is over {_MAX_DATA:,} characters")
    return data


def _no_sentence(text: str) -> str:
    if len(text.split()) > _MOST_WORDS:
        raise ValueError("is a sentence, not a name")
    return text


_Said = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
_Name = Annotated[_Said, _line(80), AfterValidator(_no_sentence)]
_FIRST_FEW = AfterValidator(lambda items: items[:_MOST_ITEMS])


class _Lenient(Model):
    model_config = ConfigDict(extra="ignore")


class _Entity(_Lenient):
    name: _Name
    type: _Name = "concept"
    description: Annotated[str, _line(400)] = ""
    relation: Annotated[str, _line(80), AfterValidator(_no_sentence)] = ""


class _Edge(_Lenient):
    source: _Name = Field(alias="from")
    target: _Name = Field(alias="to")
    label: _Name


class _Reply(_Lenient):
    model: Annotated[_Said, _line(200)]
    description: Annotated[_Said, _line(2_000)]
    data: Annotated[JsonObject, AfterValidator(_small)] = {}
    entities: Annotated[list[OnErrorOmit[_Entity]], _FIRST_FEW] = []
    edges: Annotated[list[OnErrorOmit[_Edge]], _FIRST_FEW] = []
    profile: Annotated[str, _line(1_000)] = ""


def checked(reply: Any) -> Json:
    """A malformed entity or edge is dropped. Any other fault refuses the whole reply."""
    if isinstance(reply, Mapping) and "error" in reply:
        raise MemoError(one_line(str(reply["error"]), 200))
    try:
        return validate(_Reply, reply)
    except MemoError as error:
        raise MemoError(f"the model's reply is not usable: {error}") from None
