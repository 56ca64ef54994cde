"""How often `git memo recall` finds a decision, and how often it says that it has none.

The decisions and questions are in abstention.json. BEIR folders, if given, pad the largest store.
"""

import argparse
import json
import tempfile
from pathlib import Path
from statistics import fmean

from recall import build_store, corpus, recall

CASES = json.loads(Path(__file__).with_suffix(".json").read_text())
DECISIONS = [{"id": f"decision-{number}", **case} for number, case in enumerate(CASES["records"])]
COLUMNS = ("asked", "reworded", "unrelated", "technical")
MAX_STORES = 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, metavar="FOLDER")
    parser.add_argument("--mode", default="hybrid", choices=("hybrid", "lexical", "semantic"))
    parser.add_argument("--model", help="as for `git memo model`")
    args = parser.parse_args()
    padding = [record for folder in args.folders for record in corpus(folder)]
    print(f"{'records':>8}", *(f"{column:>10}" for column in COLUMNS))
    for size, extra in [(1, []), (4, []), (20, []), *([(40, padding)] if padding else [])]:
        starts = range(0, len(DECISIONS), size)[:MAX_STORES]
        rates = [measure(DECISIONS[start : start + size], extra, args) for start in starts]
        print(
            f"{size + len(extra):8}", *(f"{fmean(each):10.0%}" for each in zip(*rates, strict=True))
        )


def measure(decisions: list[dict], padding: list[dict], args: argparse.Namespace) -> list[float]:
    """The share of questions that find their decision, and of other questions that find nothing."""
    records = [{"id": each["id"], "content": each["content"]} for each in decisions]
    questions = {
        column: CASES.get(column) or [each[column] for each in decisions] for column in COLUMNS
    }
    queries = [query for column in COLUMNS for query in questions[column]]
    with tempfile.TemporaryDirectory() as scratch:
        build_store(Path(scratch), records + padding, args.model)
        found = dict(zip(queries, recall(Path(scratch), queries, args.mode), strict=True))
    hits = [
        fmean(each["id"] in found[each[column]] for each in decisions) for column in COLUMNS[:2]
    ]
    return hits + [fmean(not found[query] for query in CASES[column]) for column in COLUMNS[2:]]


if __name__ == "__main__":
    main()
