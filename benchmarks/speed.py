"""Time whole processes, in turn and in one run, on stores of real text.

    python benchmarks/speed.py BEIR_FOLDER... [--sizes 1000 10000 100000] [--runs 11]

Records are runs of sentences drawn from the folders' corpora, and the queries are their labelled
ones. Every round also times `python -c pass` (py) and `python -c "import numpy"` (np), and a
figure is the median of its rounds. detect-secrets and Kingfisher are timed too if they are on PATH.
"""

import argparse
import itertools
import json
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

STAGED_LINES = 5_000
FOLLOWED = 10  # Memories of 1,000 records each, whatever the size of the store.
PEERS = {
    "detect-secrets-hook": ("-n", "code.py"),
    "kingfisher": ("scan", ".", "--staged", "--no-validate", "--no-update-check", "--quiet"),
}
WARM_RECALL = """
import statistics, sys, time
from tekmemo_git import Memory
memo, seconds = Memory(), []
for query in sys.argv[1:]:
    start = time.perf_counter()
    memo.recall(query)
    seconds.append(time.perf_counter() - start)
print(statistics.median(seconds[1:]))
"""


class Corpus:
    def __init__(self, folders: list[Path]) -> None:
        self.chance = random.Random(0)
        documents = [row for folder in folders for row in read_rows(folder / "corpus.jsonl")]
        parts = (part for row in documents for part in re.split(r"(?<=[.!?])\s+", row["text"]))
        self.sentences = [" ".join(part.split())[:300] for part in parts if len(part) > 30]
        self.queries = [query for folder in folders for query in labelled_queries(folder)]

    def text(self) -> str:
        start = self.chance.randrange(len(self.sentences))
        picked = [*self.sentences[start : start + 2], self.chance.choice(self.sentences)]
        return "Noted: " + " ".join(picked)

    def query(self) -> str:
        return self.chance.choice(self.queries).lstrip("-")

    def records(self, number: int) -> str:
        kinds = itertools.cycle(["decision"] * 9 + ["constraint"])
        rows = (
            {"content": self.text(), "kind": next(kinds), "paths": [f"src/m{n % 500}.py"]}
            for n in range(number)
        )
        return "\n".join(map(json.dumps, rows))


class Bench:
    """One store, with a remote and a teammate's clone."""

    def __init__(self, folder: Path, corpus: Corpus, size: int) -> None:
        self.corpus, self.folder = corpus, folder
        self.repo, self.mate = folder / "repo", folder / "mate"
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self.megabytes: dict[str, float] = defaultdict(float)
        self.kilobytes_written: list[float] = []
        run(folder, "git", "init", "-q", "--bare", "-b", "main", "remote.git")
        run(folder, "git", "clone", "-q", "remote.git", "repo")
        run(self.repo, "git", "commit", "-q", "--allow-empty", "-m", "Start")
        run(self.repo, "git", "memo", "init")
        self.timed("import", *self.importing(size))
        self.timed("full index", "git-memo", "reindex")
        run(self.repo, "git", "push", "-q", "origin", "main")
        run(self.repo, "git", "memo", "sync")
        run(folder, "git", "clone", "-q", "remote.git", "mate")
        run(self.mate, "git", "memo", "init", "--no-hooks", "--no-model")
        run(folder, "git", "init", "-q", "follower")
        for name in (f"other{number}" for number in range(FOLLOWED)):
            run(folder, "git", "init", "-q", name)
            run(folder / name, *self.importing(1_000))
            run(folder / "follower", "git", "memo", "follow", name, f"../{name}")

    def importing(self, number: int) -> tuple[str, ...]:
        rows = self.folder / "rows.jsonl"
        rows.write_text(self.corpus.records(number))
        return "git-memo", "import", str(rows), "--skip-invalid"

    def timed(self, name: str, *command: str) -> None:
        seconds, megabytes = run(self.repo, *command, check=name not in PEERS)
        self.seconds[name].append(seconds)
        self.megabytes[name] = max(self.megabytes[name], megabytes)

    def round(self, number: int) -> None:
        query = self.corpus.query
        self.timed("py", sys.executable, "-c", "pass")
        self.timed("np", sys.executable, "-c", "import numpy")
        self.timed("hybrid recall", "git", "memo", "recall", query())
        self.timed("lexical recall", "git", "memo", "recall", "--mode=lexical", query())
        before = self.object_bytes()
        self.timed("remember", "git", "memo", "remember", self.corpus.text(), "--kind=decision")
        self.kilobytes_written.append((self.object_bytes() - before) / 1000)
        self.timed("first recall after it", "git", "memo", "recall", query())
        run(self.mate, *self.importing(10))
        run(self.mate, "git", "memo", "sync")
        self.timed("sync of 10", "git", "memo", "sync")
        self.commits(number)
        read = {"tool_name": "Read", "tool_input": {"file_path": "code.py"}}
        event = json.dumps({"hook_event_name": "PostToolUse", **read})
        self.timed(
            "hooks of an agent, silent", "sh", "-c", 'echo "$0" | git-memo hook agent', event
        )
        self.timed("recall, following ten", "git", "-C", "../follower", "memo", "recall", query())

    def commits(self, number: int) -> None:
        no_hooks = ("git", "-c", "core.hooksPath=/dev/null")
        for label, git in (("", ("git",)), (" without hooks", no_hooks)):
            (self.repo / "code.py").write_text(source_code(f"{number}{len(label)}"))
            run(self.repo, "git", "add", "code.py")
            for peer in filter(shutil.which, PEERS if label else ()):
                self.timed(peer, peer, *PEERS[peer])
            self.timed(f"commit{label}", *git, "commit", "-qm", "Rework the module")
        run(self.repo, "git", "checkout", "-qb", f"first-{number}")
        time.sleep(1)  # The first checkout after a sync warms the index in the background.
        self.timed("checkout", "git", "checkout", "-qb", f"second-{number}")
        self.timed("checkout without hooks", *no_hooks, "checkout", "-q", "main")

    def object_bytes(self) -> int:
        return sum(path.stat().st_size for path in self.repo.glob(".git/objects/??/*"))

    def figures(self) -> dict[str, str]:
        median = {name: statistics.median(each) for name, each in self.seconds.items()}
        queries = [self.corpus.query() for _ in range(100)]
        command = [sys.executable, "-c", WARM_RECALL, *queries]
        median["recall in a running process"] = float(
            subprocess.check_output(command, cwd=self.repo)
        )
        for name in ("commit", "checkout"):
            median[f"hooks on a {name}"] = median.pop(name) - median.pop(f"{name} without hooks")
        in_py = ("lexical", "hooks", "recall in", *PEERS)
        figures = {}
        for name, seconds in median.items():
            unit = "py" if name.startswith(in_py) else "np"
            ratio = "" if name in ("py", "np") else f", {seconds / median[unit]:.1f} {unit}"
            figures[name] = f"{seconds * 1000:,.0f} ms{ratio}"
        for name in ("hybrid recall", "full index", "import"):
            figures[name] += f", {self.megabytes[name]:.0f} MB"
        figures["remember"] += f", {statistics.median(self.kilobytes_written):.0f} kB"
        return figures


def source_code(salt: str) -> str:
    """Real code, in which every line differs from the last commit's."""
    library = Path(argparse.__file__).parent
    lines = [
        line for path in sorted(library.glob("[a-c]*.py")) for line in path.read_text().split("\n")
    ]
    return "".join(f"{line}  # {salt}\n" for line in lines[:STAGED_LINES])


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def labelled_queries(folder: Path) -> list[str]:
    labelled = {word for path in folder.glob("qrels/*.tsv") for word in path.read_text().split()}
    return [row["text"] for row in read_rows(folder / "queries.jsonl") if row["_id"] in labelled]


def run(folder: Path, *command: str, check: bool = True) -> tuple[float, float]:
    """Seconds and peak megabytes of a whole process."""
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        output.seek(0)
        if status and check:
            sys.exit(f"{' '.join(command)} failed:\n{output.read().decode()}")
    return seconds, usage.ru_maxrss / 1000


def isolate(scratch: Path) -> None:
    """From the user's git config, and from any other install of the product."""
    config = scratch / "gitconfig"
    config.write_text("[user]\nname = Bench\nemail = bench@example.com\n[gc]\nauto = 0\n")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package has its bytecode.
    os.environ["GIT_CONFIG_GLOBAL"] = str(config)
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--sizes", nargs="+", type=int, default=[1_000, 10_000, 100_000])
    parser.add_argument("--runs", type=int, default=11)
    args = parser.parse_args()
    corpus = Corpus(args.folders)
    with tempfile.TemporaryDirectory() as scratch:
        isolate(Path(scratch))
        benches = [Bench(Path(tempfile.mkdtemp(dir=scratch)), corpus, size) for size in args.sizes]
        for number, bench in itertools.product(range(args.runs), benches):
            bench.round(number)
        columns = [bench.figures() for bench in benches]
    print("| Work |", " | ".join(f"{size:,} records" for size in args.sizes), "|")
    print("|---" * (len(columns) + 1) + "|")
    for name in columns[0]:
        print(f"| {name} |", " | ".join(column[name] for column in columns), "|")


if __name__ == "__main__":
    main()
