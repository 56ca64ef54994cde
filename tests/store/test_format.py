import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tekmemo_git.model.encoding import content_id
from tekmemo_git.model.errors import StoreError
from tekmemo_git.model.inputs import RecordInput, validate
from tekmemo_git.model.rows import KINDS
from tekmemo_git.records.edit import edit
from tekmemo_git.records.read import broken_entries
from tekmemo_git.store import draft as draft_module
from tekmemo_git.store.notes_format import read_notes
from tekmemo_git.store.snapshot import changed_prefixes
from tekmemo_git.store.tables import NOTES, TABLES
from tests.support import PROJECT, rewrite_memory

NOTES_FILE = ".tekmemo/memory/notes.md"
WHOLE_ENTRY = "## 2026-01-01T00:00:00.000Z — Quoted\n- id: mem_1\n- kind: note\n\nBody"
TRICKY = ["\n", "\r\n", "## ", "\\", "- id: ", ", ", '"', "[", "none", " — ", "\ufeff", WHOLE_ENTRY]

texts = st.lists(st.sampled_from(TRICKY) | st.text(max_size=6), min_size=1, max_size=6).map("".join)
keys = st.sampled_from(["id", "sourceRefs", "_sourceRefs"]) | texts
values = st.recursive(
    st.none() | st.booleans() | st.integers() | texts,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(keys, inner, max_size=2),
    max_leaves=4,
)
inputs = st.fixed_dictionaries(
    {"content": texts.filter(str.strip), "kind": st.sampled_from(KINDS)},
    optional={
        "title": texts,
        "source": texts,
        "author": texts,
        "tags": st.lists(texts, max_size=3),
        "paths": st.lists(texts.map("a".__add__), max_size=2),
        "confidence": st.floats(0, 1),
        "metadata": st.dictionaries(keys, values, max_size=3),
        "sourceRefs": st.lists(
            st.fixed_dictionaries({"sourceType": texts, "url": texts}), max_size=2
        ),
    },
)


def stored(data):
    given = validate(RecordInput, data)
    return {
        **given,
        "id": content_id(given["kind"], given["content"]),
        "tier": "durable",
        "tierReason": "durable-kind",
        "status": "active",
        "createdAt": "2026-01-02T03:04:05.006Z",
        "generation": 1,
    }


def committed(store, parent, records):
    draft = store.draft(parent)
    for record in records:
        draft.put(NOTES, record)
    return store.new_commit(draft.write_tree(), [parent], "test")


@settings(max_examples=300)
@given(st.lists(inputs, min_size=1, max_size=3))
def test_any_record_round_trips_through_a_page_and_an_export(data):
    records = {record["id"]: record for record in map(stored, data)}
    page = NOTES.join([NOTES.encode(record) for record in records.values()])

    read = NOTES.read_page(page.encode(), "")

    assert {key: entry.row for key, entry in read.items()} == records
    assert [item.value for item in read_notes(page, "notes.md")] == list(records.values())


@settings(max_examples=15, suppress_health_check=list(HealthCheck))
@given(st.lists(st.lists(inputs, min_size=3, max_size=12), min_size=2, max_size=3))
def test_records_round_trip_across_page_splits(repo, monkeypatch, batches):
    monkeypatch.setattr(draft_module, "PAGE_ROWS", 2)
    store, tip, expected = repo.workspace().store, None, {}
    for batch in batches:
        records = list(map(stored, batch))
        expected |= {record["id"]: record for record in records}
        tip = committed(store, tip, records)

    snapshot = store.snapshot(tip)
    assert {row["id"]: row for row in snapshot.rows(NOTES)} == expected
    assert all(snapshot.get(NOTES, key) == row for key, row in expected.items())


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from([*TRICKY, "- generation: 1\n", "- metadata: ", "{", "}"]) | st.text())
)
def test_any_page_is_read_without_error_and_loses_no_text(pieces):
    text = "".join(pieces)
    for table in TABLES:
        page = table.read_page(text.encode(), "")
        rewritten = table.write_page(list(page.values())).decode()
        assert set(text.replace("\ufeff", " ").split()) <= set(
            rewritten.replace("\ufeff", " ").split()
        )
    assert all(item.type in ("record", "invalid") for item in read_notes(text, "notes.md"))


def test_a_table_splits_past_200_rows_and_a_write_touches_one_page(repo):
    store = repo.workspace().store
    records = [stored({"content": f"Fact {n}", "kind": "note"}) for n in range(202)]
    whole = committed(store, None, records[:200])
    split = committed(store, whole, records[200:201])
    after = committed(store, split, records[201:])

    assert NOTES_FILE in repo.git("ls-tree", "-r", "--name-only", whole)
    names = repo.git("ls-tree", "-r", "--name-only", split).split()
    assert NOTES_FILE not in names
    assert ".tekmemo/memory/notes/3.md" in names
    assert len(list(changed_prefixes(store.snapshot(split), store.snapshot(after), NOTES))) == 1


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("- kind: goal", "- kind: wish"),
        ("- kind: goal", "- kind: goal\n- metadata: {oops"),
        ("— Middle", "Middle"),
    ],
)
def test_an_entry_broken_by_hand_is_reported_and_kept(repo, before, after):
    first = repo.remember("The first record is about caching.")
    repo.remember("The middle record is about queues.", kind="goal", title="Middle")
    last = repo.remember("The last record is about billing.")
    rewrite_memory(repo, NOTES_FILE, lambda text: text.replace(before, after))

    new = repo.remember("A later write rewrites that page.")

    assert set(repo.records()) == {first, last, new}
    assert len(broken_entries(repo.workspace())) == 1
    assert "about queues" in repo.git("show", f"refs/memo/main:{NOTES_FILE}")
    assert "Broken" in repo.memo("status").stdout


def test_an_entry_that_lost_its_heading_does_not_run_into_its_neighbour(repo):
    first = repo.remember("The first record is about caching.")
    repo.remember("The second record is about queues.", title="Second")
    rewrite_memory(repo, NOTES_FILE, lambda text: text.replace("caching.\n\n## ", "caching.\n\n"))

    assert [each["content"] for each in repo.records().values()] == [
        "The first record is about caching."
    ]
    assert set(repo.records()) == {first}
    assert len(broken_entries(repo.workspace())) == 1


def test_unknown_fields_and_files_survive_a_rewrite_from_a_windows_editor(repo):
    key = repo.remember("Unknown fields must survive a rewrite.")
    rewrite_memory(repo, "README", lambda _: "Hello\n")
    rewrite_memory(
        repo,
        NOTES_FILE,
        lambda text: (
            "\ufeff" + text.replace("- tags", "- owner: ops\n- tags").replace("\n", "\r\n")
        ),
    )

    edit(repo.workspace(), key, {"title": "Edited"})

    assert "- owner: ops" in repo.git("show", f"refs/memo/main:{NOTES_FILE}")
    assert repo.git("show", "refs/memo/main:README") == "Hello"


def test_a_newer_format_is_refused_and_never_rewritten(repo):
    repo.remember("Something from before the upgrade.")
    repo.records()
    rewrite_memory(repo, ".tekmemo/manifest.json", lambda _: '{"format": 2, "epoch": 0}')
    tip = repo.tip()

    with pytest.raises(StoreError, match="upgrade"):
        repo.remember("This must not be written at all.")
    assert "upgrade" in repo.memo("list", code=1).stderr
    assert repo.tip() == tip


def test_the_version_1_store_opens_whole(repo):
    fixture = PROJECT / "tests" / "fixtures" / "store-v1"
    repo.git("fetch", "-q", fixture.with_suffix(".bundle"), "refs/memo/main:refs/memo/main")
    expected = json.loads(fixture.with_suffix(".json").read_text())

    snapshot = repo.workspace().store.snapshot(repo.tip())
    assert snapshot.core == expected["core"]
    for table in TABLES:
        assert {row[table.key]: row for row in snapshot.rows(table)} == expected[table.name]
    assert repo.records() == expected["record"]
    assert not broken_entries(repo.workspace())
