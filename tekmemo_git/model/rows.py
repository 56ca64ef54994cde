"""The rows that memory stores and that reads give, in their JSON shapes.

They are typed dicts, not pydantic models, because a read must not pay for importing pydantic.
Annotations are not postponed here, since `TypedDict` would compile each one at import.
"""

from collections.abc import Mapping
from typing import Any, Literal, Required, TypedDict, TypeVar, final

from tekmemo_git.model.values import Revert

# Free-form JSON: metadata, a template's values, or a result on its way to being printed.
Json = dict[str, Any]
Status = Literal["active", "proposed", "superseded", "rejected", "withdrawn"]

KINDS = ("decision", "constraint", "goal", "preference", "reference", "summary", "note")
TIERS = ("durable", "transient")
LIVE_STATUSES = ("active", "proposed")
STATUSES = (*LIVE_STATUSES, "superseded", "rejected", "withdrawn")
# In `metadata`: the record came from a commit, and no person has edited or repeated it since.
CAPTURED = "captured"
AGENT = "agent"  # The `source` of what is written over MCP.
CONFLICTED, PURGED = "memory.conflicted", "memory.purged"

MAX_CONTENT = 100_000
MAX_JSON_BYTES = 65_536
MAX_JSON_DEPTH = 32
MAX_LIST = 100


class SourceRefRow(TypedDict, total=False):
    sourceType: Required[str]
    sourceId: str
    title: str
    url: str
    path: str
    target: str  # For the type "revert": the commit that it reverts.


class NewRecord(TypedDict, total=False):
    """A record input that has been validated."""

    content: Required[str]
    tags: Required[list[str]]
    paths: Required[list[str]]
    sourceRefs: Required[list[SourceRefRow]]
    supersedes: Required[list[str]]
    metadata: Required[Json]
    id: str
    kind: str
    title: str
    source: str
    confidence: float
    tier: str
    tierReason: str
    status: Status
    anchor: str
    author: str
    createdAt: str
    generation: int


class Link(TypedDict):
    id: str
    label: str
    nodes: list[str]


@final
class RecordRow(TypedDict, total=False):
    id: Required[str]
    kind: Required[str]
    content: Required[str]
    status: Required[Status]
    tier: Required[str]
    tierReason: Required[str]
    tags: Required[list[str]]
    paths: Required[list[str]]
    sourceRefs: Required[list[SourceRefRow]]
    supersedes: Required[list[str]]
    metadata: Required[Json]
    createdAt: Required[str]
    generation: Required[int]
    title: str
    source: str
    confidence: float
    anchor: str  # The commit that was checked out when it was written.
    author: str
    updatedAt: str
    # The rest are added by reads, and never stored.
    pending: bool
    origin: str  # The name of the followed memory that has it.
    originPaths: list[str]  # Its paths there, if they mean nothing here.
    stale: str  # How its code has moved on.
    later: str  # How it was changed after the revision that is being read.
    movedFrom: dict[str, str]  # The stored name of each path that has been renamed.
    newer: str  # The id of a newer result that says otherwise.
    supersededBy: list[str]
    replaces: list["RecordRow"]
    match: str
    created: bool
    score: float
    via: str
    edge: Link


@final
class NodeRow(TypedDict, total=False):
    key: Required[str]
    description: Required[str]
    node_type: Required[str]
    data: Required[Json]
    enrichment: Json
    author: str
    createdAt: str
    updatedAt: str
    generation: int
    # The rest are added by reads, and never stored.
    edges: list["EdgeRow"]
    profile: Json
    derived: bool
    created: bool
    id: str
    score: float
    via: str
    edge: Link


@final
class EdgeRow(TypedDict, total=False):
    """One that is `derived` has only its label and ends."""

    label: Required[str]
    nodes: Required[list[str]]
    id: str
    enrichment: Json
    author: str
    createdAt: str
    updatedAt: str
    generation: int
    derived: bool
    created: bool


class NodeTypeRow(TypedDict, total=False):
    name: Required[str]
    description: str
    aliases: list[str]
    removed: bool
    # Added by reads.
    protected: bool
    nodes: int


class EventRow(TypedDict):
    id: str
    type: str
    timestamp: str
    actor: Json
    summary: str
    metadata: Json


class Tombstone(TypedDict):
    key: str
    generation: int
    purged: bool


class PassageRow(TypedDict, total=False):
    """A quotation, masked and ready to show."""

    type: Required[str]
    score: Required[float]
    text: Required[str]
    date: Required[str | None]
    author: Required[str | None]
    id: str
    commit: str
    path: str
    lines: list[int]
    url: str
    member: bool
    origin: str
    marks: list[str]


RecordOrNode = RecordRow | NodeRow
SomeRow = TypeVar("SomeRow", bound=RecordOrNode)  # For what gives back the kind that it was given.
Doc = RecordRow | NodeRow | EdgeRow


def key_of(row: Doc) -> str:
    return row["key"] if "key" in row else row["id"]


def commit_ref(commit_id: str) -> SourceRefRow:
    return {"sourceType": "commit", "sourceId": commit_id}


def commits_of(record: RecordRow | NewRecord) -> list[str]:
    refs = record["sourceRefs"]
    return [ref["sourceId"] for ref in refs if ref["sourceType"] == "commit" and "sourceId" in ref]


def source_file(record: RecordRow) -> str:
    """The first file that it cites, or nothing."""
    return next((ref["path"] for ref in record["sourceRefs"] if "path" in ref), "")


def reverts_of(record: RecordRow) -> list[Revert]:
    """The reverts of its commits, and of those reverts."""
    return [
        Revert(ref["sourceId"], ref["target"])
        for ref in record["sourceRefs"]
        if ref["sourceType"] == "revert" and "sourceId" in ref and type(ref.get("target")) is str
    ]


def is_inferred(row: Mapping[str, Any]) -> bool:
    """Whether it is a guess from prose that nobody has confirmed."""
    return bool(row.get("metadata", {}).get("inferred"))


def changed_fields(old: Mapping[str, object], new: Mapping[str, object]) -> list[str]:
    return [name for name in {**old, **new} if old.get(name) != new.get(name)]
