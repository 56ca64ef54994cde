"""Time the heavy cases, each beside the plain git that does the like.

    python benchmarks/heavy.py BEIR_FOLDER... [--repository PATH] [--only NAME...]

`--repository` is a long history for `stale`, which is cloned and backfilled. py and np are as in
speed.py. Each case is timed once, but for the rebase.
"""

import argparse
import json
import os
import random
import statistics
import sys
import tempfile
from pathlib import Path

from speed import Corpus, isolate, run

NO_HOOKS = ("git", "-c", "core.hooksPath=/dev/null")
COMMITS = """
import sys
from tekmemo_git import Memory
memo = Memory()
for number in range(int(sys.argv[1])):
    memo.notes.record(f"Keep option {number} for the sake of speed.", id=f"option-{number}")
"""


def start(folder: Path, *options: str) -> Path:
    repo = Path(tempfile.mkdtemp(dir=folder))
    run(repo, "git", "init", "-q", "-b", "main")
    run(repo, "git", "commit", "-q", "--allow-empty", "-m", "Start")
    run(repo, "git", "memo", "init", *options)
    return repo


def unit(folder: Path, program: str) -> float:
    return statistics.median(run(folder, sys.executable, "-c", program)[0] for _ in range(11))


def binary(folder: Path, _: argparse.Namespace) -> str:
    times = []
    for git in (NO_HOOKS, ("git",)):
        repo = start(folder)
        with (repo / "video.bin").open("wb") as file:
            file.writelines(os.urandom(10**6) for _ in range(100))
        adding, _ = run(repo, "git", "add", "-A")
        seconds, megabytes = run(repo, *git, "commit", "-qm", "Add the video")
        times.append(adding + seconds)
    return f"{times[1] / times[0]:.1f} times plain git, {megabytes:.0f} MB"


def stale(folder: Path, args: argparse.Namespace) -> str:
    if not args.repository:
        return "needs --repository"
    repo = folder / "long"
    run(folder, "git", "clone", "-qsn", str(args.repository.resolve()), "long")
    run(repo, "git", "memo", "backfill")
    log, first = (
        run(repo, "git", "log", "--name-status", "-M100%")[0],
        run(repo, "git-memo", "stale")[0],
    )
    run(repo, "sh", "-c", "git update-ref HEAD $(git commit-tree -p HEAD -m Empty HEAD^{tree})")
    again = run(repo, "git-memo", "stale")[0] / unit(folder, "import numpy")
    return f"{first / log:.1f} times `git log --name-status -M100%`; after a commit {again:.1f} np"


def consolidate(folder: Path, args: argparse.Namespace) -> str:
    corpus, chance, figures = Corpus(args.folders), random.Random(0), []

    def templated() -> str:
        service, tries, wait = (chance.randrange(most) for most in (3000, 9, 90))
        return f"Retry calls to service{service} {tries} times, {wait} seconds apart, then alert."

    for name, text in (("shared sentences", corpus.text), ("one template", templated)):
        for size in (20_000, 40_000):
            repo = start(folder, "--no-hooks")
            rows = (json.dumps({"content": text(), "kind": "decision"}) for _ in range(size))
            (repo / "rows.jsonl").write_text("\n".join(rows))
            run(repo, "git-memo", "import", "rows.jsonl", "--skip-invalid")
            run(repo, "git-memo", "recall", "warm")
            seconds = run(repo, "git-memo", "consolidate")[0]
            figures.append(f"{name}, {size:,}: {seconds / unit(folder, 'import numpy'):.0f} np")
    return "; ".join(figures)


def purge(folder: Path, _: argparse.Namespace) -> str:
    figures = []
    for commits in (300, 3_000):
        repo = start(folder, "--no-hooks")
        run(repo, sys.executable, "-c", COMMITS, str(commits))
        seconds = run(repo, "git-memo", "purge", "option-1", "--yes")[0]
        figures.append(f"{seconds:.1f} s at {commits:,} memory commits")
    return "; ".join(figures)


def rebase(folder: Path, _: argparse.Namespace) -> str:
    repo = start(folder)
    run(repo, "git", "checkout", "-qb", "topic")
    for number in range(50):
        (repo / f"{number}.py").write_text("1\n")
        run(repo, "git", "add", "-A")
        trailer = "\n\nDecision: Queue jobs in Postgres, because we run it." * (number == 25)
        run(repo, "git", "commit", "-qm", f"Step {number}{trailer}")
    extra = []
    for _round in range(7):
        times = []
        for git in (NO_HOOKS, ("git",)):
            run(repo, "sh", "-c", "git branch -f main $(git commit-tree -p main -m On main^{tree})")
            times.append(run(repo, *git, "rebase", "-q", "main")[0])
        extra.append(times[1] - times[0])
    return f"{statistics.median(extra) / unit(folder, 'pass'):.0f} py more than without our hooks"


def main() -> None:
    cases = {each.__name__: each for each in (binary, stale, consolidate, purge, rebase)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--repository", type=Path)
    parser.add_argument("--only", nargs="+", choices=cases, default=cases)
    args = parser.parse_args()
    for name in args.only:
        with tempfile.TemporaryDirectory() as scratch:
            isolate(Path(scratch))
            print(f"{name}: {cases[name](Path(scratch), args)}", flush=True)


if __name__ == "__main__":
    main()
