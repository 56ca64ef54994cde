"""The offline extractor: finds choices, rules and rejected alternatives in English prose."""

from typing import Any

from tekmemo_git import hookimpl


# It answers for any text, so every other extractor gets its turn first.
@hookimpl(trylast=True)
def memo_extract(text: str) -> list[dict[str, Any]]:
    from tekmemo_git_prose.passages import pick_records

    return pick_records(text)
