"""Time the report in Chromium, and compare its search with lexical `recall`.

    python benchmarks/report.py BEIR_FOLDER... [--records 5000] [--queries 40]

The store is as in speed.py. A key's time runs from its input event until the page is laid out
again. Queries are typed a character at a time, up to the 60th.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path

from selenium import webdriver
from speed import Corpus, isolate, run

TYPE = """
const box = document.getElementById("q");
return [...arguments[0]].map((_, at, keys) => {
  box.value = keys.slice(0, at + 1).join("");
  const start = performance.now();
  box.dispatchEvent(new Event("input"));
  document.body.offsetHeight;
  return performance.now() - start;
});
"""
SHOWN = """
const links = [...document.querySelectorAll(".card h4 a")];
return links.map((link) => new URLSearchParams(link.hash.slice(1)).get("record"));
"""
LOADED = "return performance.getEntriesByType('navigation')[0].loadEventEnd"


def chromium() -> webdriver.Chrome:
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    flags = ("--headless", "--disable-background-networking", "--window-size=1200,900")
    for flag in (*flags, *(["--no-sandbox"] if os.geteuid() == 0 else [])):
        options.add_argument(flag)
    return webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))


def recalled(repo: Path, query: str) -> list[str]:
    command = ("git", "memo", "recall", "--mode=lexical", "--json", "--limit=10", query)
    found = subprocess.run(command, cwd=repo, capture_output=True, check=True)
    return [hit["id"] for hit in json.loads(found.stdout)["results"]]


def time_typing(browser: webdriver.Chrome, page: str, queries: list[str]) -> None:
    for view in ("timeline", "folders&path=src", "graph"):
        keys, loads = [], []
        for query in queries:
            browser.get("about:blank")
            browser.get(f"{page}#{view}")
            loads.append(browser.execute_script(LOADED))
            keys += browser.execute_script(TYPE, query[:60])
        median, slow = statistics.median(keys), statistics.quantiles(keys, n=20)[-1]
        print(
            f"{view}: opens in {statistics.median(loads):.0f} ms; a key takes {median:.0f} ms, "
            f"{slow:.0f} at the 95th percentile and {max(keys):.0f} at worst"
        )


def compare(browser: webdriver.Chrome, page: str, repo: Path, queries: list[str]) -> None:
    browser.get(f"{page}#timeline")
    first, shared = [], []
    for query in queries:
        if hits := recalled(repo, query):
            # Quotation marks ask the page for a phrase, and mean nothing to recall.
            browser.execute_script(TYPE, [query.replace('"', " ")])
            shown = browser.execute_script(SHOWN)
            first.append(hits[0] in shown[:3])
            shared.append(len(set(hits) & set(shown[:10])) / len(hits))
    print(f"recall's first hit is in the page's first three: {statistics.mean(first):.0%}")
    print(f"recall's first ten that are in the page's: {statistics.mean(shared):.0%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--records", type=int, default=5_000)
    parser.add_argument("--queries", type=int, default=40)
    args = parser.parse_args()
    corpus = Corpus(args.folders)
    queries = [corpus.query() for _ in range(args.queries)]
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        repo = Path(scratch)
        isolate(repo)
        (repo / "rows.jsonl").write_text(corpus.records(args.records))
        run(repo, "git", "init", "-q")
        run(repo, "git", "memo", "import", "rows.jsonl", "--skip-invalid")
        first, again = (run(repo, "git", "memo", "report")[0] for _ in range(2))
        page = repo / "memo-report.html"
        size = page.stat().st_size / 1e6
        print(f"written in {first:.1f} s, then {again:.1f} s; {size:.1f} MB")
        time_typing(browser, page.as_uri(), queries[:10])
        compare(browser, page.as_uri(), repo, queries)


if __name__ == "__main__":
    main()
