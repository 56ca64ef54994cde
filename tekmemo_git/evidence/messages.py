"""Telling what a commit's author wrote from what git, a forge or a bot added."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping

from tekmemo_git.evidence.passages import clipped

_BOT = re.compile(
    r"\[bot\]|(?:^|[\s<_-])(?:ro)?bot(?:$|[\s@>])"
    r"|^(?:dependabot|renovate|greenkeeper|github[ -]actions|pre-commit-ci|release-please)\b",
    re.I,
)
_GENERATED = re.compile(
    r"^ *(?:Bumps \[|Bumps the \S+ group|updated-dependencies:|<!--\s*renovate-"
    r"|This PR contains the following updates|Updates the requirements on \["
    r"|:robot: I have created a release)",
    re.M,
)
_REVERTS = re.compile(r"^This reverts commit ([0-9a-f]{40,64})\b.*", re.M)
_MERGE_SUBJECT = re.compile(r"Merge (?:pull request #\d+ from |(?:remote-tracking )?branch ').*\s*")
# A `Token: value` line, such as `Signed-off-by:`, or a line that only closes an issue.
FOOTER = re.compile(
    r"(?:\w+(?:-\w+)+|cc|refs?|link|bug|author|date):\s|\(cherry picked from |commit [0-9a-f]{40}"
    r"|(?:fix(?:es|ed)?|close[sd]?|resolve[sd]?|refs?|see(?: also)?|related(?: to)?|updates):?"
    r" +(?:[\w/.-]*#\d+|https?://\S+)(?:[.,]|$)",
    re.I,
)
_ADDED_BY_TOOLS = re.compile(
    r"LGTMs?:|Approved by:|Conflicts:$|# Conflicts:|#?\t\S+$|-{3,}$|\W*Generated with \[", re.I
)
_HIDDEN = re.compile(r"<!--(?:(?!<!--).)*?-->", re.S)
_MAX_CHARACTERS = 12_000


def is_bot(author: str) -> bool:
    """Whether a login, or a `Name <email>`, is a program's."""
    return bool(_BOT.search(author))


def is_generated(text: str) -> bool:
    """Whether a dependency or release tool wrote `text`, whoever then committed it."""
    return bool(_GENERATED.search(text))


def reverted_by(message: str) -> list[str]:
    """The commits that `message` says it reverts."""
    return _REVERTS.findall(message)


def undone(reverts: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Each reverted commit, with its revert. A revert that was itself reverted undid nothing.

    `reverts` are pairs of a commit and one that it reverts.
    """
    by_target: dict[str, list[str]] = {}
    for commit, target in reverts:
        by_target.setdefault(target, []).append(commit)

    def revert_of(target: str) -> str:
        return next((commit for commit in by_target.get(target, ()) if not revert_of(commit)), "")

    return {target: commit for target in by_target if (commit := revert_of(target))}


def revert_marks(reverts: Mapping[str, str], commit: str) -> tuple[str, ...]:
    """`reverts` is what `undone` gives."""
    return (f"reverted by {reverts[commit][:10]}",) if commit in reverts else ()


def own_words(message: str) -> str:
    """The message without the lines that git or a forge wrote for a merge or a revert."""
    merge = _MERGE_SUBJECT.match(message)
    return _REVERTS.sub("", message[merge.end() if merge else 0 :])


def quotable(message: str) -> str:
    """The author's own words, without sign-offs. Of a tool's message, only the subject."""
    start = clipped(message, _MAX_CHARACTERS).replace("\r\n", "\n")
    text = _HIDDEN.sub("", own_words(start)).strip()
    subject, *body = re.split(r"\n\s*\n", text)
    kept = [] if is_generated(text) else map(_without_footers, body)
    return "\n\n".join(filter(None, (subject, *kept)))


def _without_footers(paragraph: str) -> str:
    """Only from its end: a wrapped sentence may well have a line that looks like one."""
    lines = paragraph.split("\n")
    while lines and (FOOTER.match(lines[-1].strip()) or _ADDED_BY_TOOLS.match(lines[-1])):
        lines.pop()
    return "\n".join(lines)
