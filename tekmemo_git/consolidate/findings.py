"""What consolidation finds: duplicates to merge, and pairs for a person to judge."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import starmap
from typing import TypedDict

from tekmemo_git.consolidate.conflict import conflict
from tekmemo_git.consolidate.merging import with_duplicate
from tekmemo_git.consolidate.neighbours import close_pairs
from tekmemo_git.consolidate.sameness import has_room_for, says_all_of, stands_in_for
from tekmemo_git.consolidate.wording import claims
from tekmemo_git.index.vectors import Vectors
from tekmemo_git.model.rows import RecordRow
from tekmemo_git.records.workspace import Workspace, retry_on_damage

DUPLICATE, CONTRADICTION, SIMILAR = "duplicate", "contradiction", "similar"

Pair = tuple[RecordRow, RecordRow, float]

_SIMILAR_FROM = 0.65


class Finding(TypedDict):
    type: str
    reason: str
    similarity: float
    records: list[RecordRow]  # Of duplicates, the survivor comes first.


def find_problems(workspace: Workspace) -> list[Finding]:
    pairs = sorted(_pairs(workspace), key=lambda pair: -pair[2])
    groups = [group for cluster in _clusters(pairs) for group in _groups(cluster)]
    judged = filter(None, starmap(_judge, _after_merging(pairs, groups)))
    duplicates = [
        Finding(type=DUPLICATE, reason="they say the same", similarity=1.0, records=group)
        for group in groups
    ]
    return duplicates + sorted(judged, key=lambda finding: finding["type"] == SIMILAR)


@retry_on_damage
def _pairs(workspace: Workspace) -> list[Pair]:
    index, embedder = workspace.index(), workspace.embedder
    by_doc = index.live_shared()
    records = list(by_doc.values())
    vectors = Vectors(index, embedder).matrix()[list(by_doc)] if embedder and records else None
    found = close_pairs([record["content"] for record in records], vectors)
    return [(records[first], records[second], score) for (first, second), score in found.items()]


def _clusters(pairs: Iterable[Pair]) -> Iterator[list[RecordRow]]:
    """Records linked, directly or through others, by saying the same."""
    links: defaultdict[str, list[RecordRow]] = defaultdict(list)
    for first, second, _ in pairs:
        texts = first["content"], second["content"]
        if says_all_of(*texts) or says_all_of(*reversed(texts)):
            links[first["id"]].append(second)
            links[second["id"]].append(first)
    while links:
        waiting = links[next(iter(links))][:1]
        for record in waiting:
            waiting += links.pop(record["id"], ())
        yield list({record["id"]: record for record in waiting}.values())


def _groups(cluster: list[RecordRow]) -> Iterator[list[RecordRow]]:
    """Each duplicate is checked against its survivor itself, for sameness is not transitive."""
    waiting = sorted(cluster, key=_worth_keeping)
    while waiting:
        merged, *others = waiting
        group, waiting = [merged], []
        for other in others:
            if stands_in_for(merged, other) and has_room_for(merged, other):
                merged = with_duplicate(merged, other)
                group.append(other)
            else:
                waiting.append(other)
        if len(group) > 1:
            yield group


def _worth_keeping(record: RecordRow) -> tuple[object, ...]:
    """Best first. It ends in the id, so that every clone picks the same survivor."""
    return (
        record["tier"] != "durable",
        record["kind"] == "note",
        -sum(len(claim.reason) for claim in claims(record["content"])),
        bool(record["metadata"].get("inferred")),
        record["createdAt"],
        record["id"],
    )


def _after_merging(pairs: Iterable[Pair], groups: list[list[RecordRow]]) -> Iterator[Pair]:
    """The pairs that remain when each duplicate is replaced by its survivor, the older first."""
    survivors = {record["id"]: group[0] for group in groups for record in group}
    seen = set()
    for one, other, similarity in pairs:
        ends = (survivors.get(record["id"], record) for record in (one, other))
        first, second = sorted(ends, key=lambda record: (record["createdAt"], record["id"]))
        if first is not second and (first["id"], second["id"]) not in seen:
            seen.add((first["id"], second["id"]))
            yield first, second, similarity


def _judge(first: RecordRow, second: RecordRow, similarity: float) -> Finding | None:
    if first["id"] in second["supersedes"] or second["id"] in first["supersedes"]:
        return None  # A proposal is meant to differ from what it would replace.
    if reason := conflict(first["content"], second["content"]):
        return Finding(
            type=CONTRADICTION, reason=reason, similarity=similarity, records=[first, second]
        )
    if similarity >= _SIMILAR_FROM:
        return Finding(
            type=SIMILAR,
            reason="close, but not surely the same",
            similarity=similarity,
            records=[first, second],
        )
    return None
