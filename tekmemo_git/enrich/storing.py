"""Writing a model's reply into memory: marked as its own, and beside what people wrote."""

from __future__ import annotations

from contextlib import suppress

from tekmemo_git.enrich.subjects import enrichment_of, fingerprint, text_of
from tekmemo_git.graph.edges import new_edge, put_edge
from tekmemo_git.graph.keys import stored_key
from tekmemo_git.graph.ledger import drop_edge
from tekmemo_git.graph.names import names_of, plain
from tekmemo_git.graph.node_types import DEFAULT_TYPE, canonical
from tekmemo_git.graph.nodes import ensure_profile, put_node
from tekmemo_git.graph.technologies import by_name
from tekmemo_git.model.errors import MemoError
from tekmemo_git.model.inputs import RecordInput, validate
from tekmemo_git.model.people import PROFILE
from tekmemo_git.model.rows import Json, NodeRow, RecordOrNode, key_of
from tekmemo_git.records.change import Change
from tekmemo_git.store.tables import NODES, NOTES

_MENTIONS = "mentions"


class Storing:
    """One reply about `row`, of which the model was `told`."""

    def __init__(self, change: Change, row: RecordOrNode, told: Json, known: list[NodeRow]) -> None:
        self._change, self._row, self._told = change, row, told
        self._keys = {name: node["key"] for node in known for name, _ in names_of(node)}
        self._new_nodes: list[str] = []

    def store(self, reply: Json) -> Json:
        """Gives the new `nodes` and `edges`."""
        # Before names become keys, in which the gate would not know a secret.
        self._change.gate.check_value(reply, "reply")
        mark = {"model": reply["model"], "created": True, "about": key_of(self._row)}
        self._describe(self._row, reply, of=fingerprint(self._row))
        links = [*self._entities(reply["entities"], mark), *self._relations(reply["edges"])]
        edges = self._link(links, mark)
        if "profile" in self._told and "profile" in reply:
            self._update_profile(reply)
        return {"nodes": self._new_nodes, "edges": edges}

    def _describe(self, row: RecordOrNode, reply: Json, **more: str) -> None:
        """Not an edit: `updatedAt` stays, so a person's change always wins a merge against it."""
        made = {name: reply[name] for name in ("description", "data", "model")} | more
        if plain(made["description"]) in plain(text_of(row)):
            del made["description"]  # A copy would count twice in recall.
        if "key" in row:
            self._change.put(NODES, row | {"enrichment": made})
        else:
            metadata = {**row["metadata"], "enrichment": made}
            validate(RecordInput, {"content": row["content"], "metadata": metadata})
            self._change.put(NOTES, row | {"metadata": metadata})
        type = "node.enriched" if "key" in row else "memory.enriched"
        self._change.log(type, f"described by {reply['model']}", {"id": key_of(row)})

    def _entities(self, entities: list[Json], mark: Json) -> list[tuple[list[str], str]]:
        """Only what the text names: a model makes up the rest."""
        text = f" {plain(text_of(self._row))} "
        links = []
        for entity in entities:
            name = plain(entity["name"])
            if name and name not in self._keys and f" {name} " in text:
                self._add_node(entity, mark)
            if name in self._keys:
                ends = [key_of(self._row), self._keys[name]]
                links.append((ends, entity["relation"] or _MENTIONS))
        return links

    def _add_node(self, entity: Json, mark: Json) -> None:
        wanted, name = canonical(entity["type"]), entity["name"]
        node_type = wanted if wanted in self._told["nodeTypes"] else DEFAULT_TYPE
        key = f"{node_type} {plain(by_name(name) or name)}".lower().replace(" ", "_")
        if not self._change.shared.get(NODES, key):
            if self._change.next_generation(key) > 1 or self._change.record(key):
                return
            node = {"key": key, "node_type": node_type, "data": {"name": name}, "enrichment": mark}
            put_node(self._change, {**node, "description": entity["description"] or name})
            self._new_nodes.append(key)
        self._keys[plain(name)] = key

    def _relations(self, edges: list[Json]) -> list[tuple[list[str], str]]:
        named = (([plain(each["from"]), plain(each["to"])], each["label"]) for each in edges)
        return [
            ([self._keys[name] for name in names], label)
            for names, label in named
            if all(name in self._keys for name in names)
        ]

    def _link(self, links: list[tuple[list[str], str]], mark: Json) -> list[str]:
        """Never restores an edge that someone removed, and drops those of an earlier wording."""
        change = self._change
        said: dict[str, bool] = {}
        for ends, label in links:
            with suppress(MemoError):  # Both ends are one node, or one has just been forgotten.
                if new_edge(change, {"nodes": ends, "label": label})["generation"] == 1:
                    edge = put_edge(change, ends, label, mark)
                    said.setdefault(edge["id"], edge["created"])
        for edge in change.index.edges_at(mark["about"]):
            if edge.get("enrichment", {}).get("about") == mark["about"] and edge["id"] not in said:
                drop_edge(change, edge)
        return [key for key, created in said.items() if created]

    def _update_profile(self, reply: Json) -> None:
        key = stored_key(self._change, PROFILE)
        if self._change.next_generation(key) == 1:
            ensure_profile(self._change)
        profile = self._change.shared.get(NODES, key)
        if profile and enrichment_of(profile).get("description") != reply["profile"]:
            self._describe(profile, {**reply, "description": reply["profile"], "data": {}})
