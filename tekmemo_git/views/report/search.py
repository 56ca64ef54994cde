"""The page's search index. Its words are those of `recall`, so the page needs no stemmer."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from tekmemo_git.index.filler import FILLER
from tekmemo_git.index.stems import stem
from tekmemo_git.index.terms import UNSPACED, document_text, memory_terms, split_words
from tekmemo_git.model.rows import Json, RecordRow
from tekmemo_git.views.published import author_name


def search_data(records: Sequence[RecordRow]) -> Json:
    """A term is its forms, the stem first, and the number of a record for each use in it."""
    forms: dict[str, dict[str, None]] = defaultdict(dict)
    uses: dict[str, list[int]] = defaultdict(list)
    for number, record in enumerate(records):
        text = f"{document_text(record)}\n{author_name(record)}\n{record['id']}"
        for word in split_words(memory_terms(text)):
            forms[stem(word)][word] = None
            uses[stem(word)].append(number)
    terms = [[" ".join({each: None, **forms[each]}), numbers] for each, numbers in uses.items()]
    return {"terms": terms, "filler": sorted(FILLER), "unspaced": UNSPACED}
