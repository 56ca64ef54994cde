"""nDCG@10 of `git memo recall` on BEIR folders, through the command line."""

import argparse
import csv
import json
import math
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import fmean

DEPTH = 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--split", help="a file in qrels/; by default test, or else dev")
    parser.add_argument("--mode", default="hybrid", choices=("hybrid", "lexical", "semantic"))
    parser.add_argument("--model", help="as for `git memo model`")
    args = parser.parse_args()
    means = []
    for folder in args.folders:
        labels = read_labels(folder, args.split)
        with tempfile.TemporaryDirectory() as scratch:
            build_store(
                Path(scratch), corpus(folder), "none" if args.mode == "lexical" else args.model
            )
            queries = {row["_id"]: row["text"] for row in read_lines(folder / "queries.jsonl")}
            found = recall(Path(scratch), [queries[query] for query in labels], args.mode)
        means.append(fmean(map(ndcg, found, labels.values())))
        print(
            f"{folder.name:12} {means[-1]:.3f}  {len(found)} queries, {found.count([])} unanswered"
        )
    print(f"{'mean':12} {fmean(means):.3f}")


def read_lines(path: Path) -> list[dict]:
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file if line.strip()]


def read_labels(folder: Path, split: str | None) -> dict[str, dict[str, int]]:
    split = split or ("test" if (folder / "qrels/test.tsv").exists() else "dev")
    labels: dict[str, dict[str, int]] = defaultdict(dict)
    with (folder / "qrels" / f"{split}.tsv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            if int(row["score"]) > 0:
                labels[row["query-id"]][row["corpus-id"]] = int(row["score"])
    return labels


def corpus(folder: Path) -> list[dict]:
    return [
        {
            "id": row["_id"],
            "title": row.get("title") or None,
            "content": row["text"] or row["title"],
        }
        for row in read_lines(folder / "corpus.jsonl")
    ]


def build_store(repo: Path, records: list[dict], model: str | None) -> None:
    subprocess.run(["git", "init", "-q", repo], check=True)
    memo(repo, "model", *([model] if model else []))
    lines = (json.dumps({**record, "tier": "durable"}) for record in records)
    (repo / "records.jsonl").write_text("\n".join(lines))
    # The secret gate refuses a few real documents. They then count as missed.
    memo(repo, "import", "records.jsonl", "--skip-invalid")


def recall(repo: Path, queries: list[str], mode: str) -> list[list[str]]:
    lines = "".join(f"{' '.join(query.split())}\n" for query in queries)
    output = memo(repo, "recall", "--stdin", "--json", f"-n{DEPTH}", f"--mode={mode}", stdin=lines)
    answers = [json.loads(line) for line in output.split("\n") if line]
    assert len(answers) == len(queries)
    return [[hit["id"] for hit in answer["results"]] for answer in answers]


def memo(repo: Path, *args: str, stdin: str = "") -> str:
    command = [sys.executable, "-m", "tekmemo_git", *args]
    return subprocess.check_output(command, cwd=repo, input=stdin, encoding="utf-8")


def ndcg(found: list[str], grades: dict[str, int]) -> float:
    ideal = sorted(grades.values(), reverse=True)
    return dcg([grades.get(doc, 0) for doc in found]) / dcg(ideal)


def dcg(grades: list[int]) -> float:
    return sum(grade / math.log2(place + 2) for place, grade in enumerate(grades[:DEPTH]))


if __name__ == "__main__":
    main()
