"""Memory trailers, read from the whole message: a squash leaves them where git does not look."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator

from tekmemo_git.model.encoding import content_id, union
from tekmemo_git.model.rows import Json

_KINDS = ("decision", "constraint", "goal", "preference")
_STATEMENTS = (*_KINDS, "memo")
KEYS = (*_STATEMENTS, "supersedes")
# A bullet, a number, a heading's marks, an emoji or a quotation mark may come first.
_LEAD = (
    r"\s*(?:(?:[*+-]|\d{1,2}[.)]|#{1,6}|\[x\]|[^\x00-\x7f\w]{1,3})\s+){0,2}(?P<quote>[\"'“‘「])?"
)
_OURS = re.compile(
    rf"(?i){_LEAD}(?P<bold>\*\*?|__?)?(?P<key>{'|'.join(_STATEMENTS)}|supersedes|tags)"
    r"(?(bold)(?: ?:(?P=bold)|(?P=bold) ?:)|[ \t]*:(?![:/=]))(?P<value>.*)"
)
# As a shell leaves them when it was not asked to expand them.
_TYPED_BREAK = r"(?:\\r)?\\n|`n|%0A"
_UNSEEN = "\x1b\\[[0-9;]*[A-Za-z]|[\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]"
# Other people's trailers, and the lines that git and forges add among them.
_FOREIGN = re.compile(
    r"(?:[A-Z][\w-]*|\w+-[\w-]+|BREAKING CHANGE):(?:\s|$)|\(cherry picked from |---|#+(?:\s|$)"
    r"|(?i:fix(?:es|ed)?|close[sd]?|resolve[sd]?|refs?|see):? (?:[\w/.-]*#\d+|https?://\S+)\S*$"
)
_BULLET = re.compile(r"(?:[*+-]|\d+[.)])\s")
_FENCE = re.compile(r"`{3,}(?!.*`)|~{3,}(?!.*~)")
_ID = re.compile(r"[A-Za-z0-9][\w.:-]*", re.ASCII)


class Trailer:
    """One trailer, which starts on the line numbered `start` (from 0)."""

    def __init__(self, key: str, value: str, start: int, indent: int) -> None:
        self.key, self.start, self._indent = key.lower(), start, indent
        self.lines = [value.strip()]
        self.is_heading = False

    @property
    def value(self) -> str:
        joined = "".join(("\n" if _BULLET.match(each) else " ") + each for each in self.lines)
        return joined.strip()

    @property
    def words(self) -> list[str]:
        return re.sub("[,，、]", " ", self.value).split()

    def continues_on(self, line: str) -> bool:
        text = line.strip()
        if not text or _FOREIGN.match(text):
            return bool(text) and _indent(line) > self._indent + 2
        if _indent(line) > self._indent:
            return True
        if self.key not in _STATEMENTS:
            return self.lines[-1].endswith(",")
        return not _BULLET.match(text) or self.lines[0][-1:] in ("", ":")


def parse_trailers(message: str) -> list[Json]:
    """A record input for each statement. `Tags:` and `Supersedes:` go with the one above them."""
    records: dict[str, Json] = {}
    for statement, *details in grouped(find_trailers(message)):
        record = {"content": statement.value}
        if statement.key in _KINDS:
            record["kind"] = statement.key
        # A squash can repeat a statement.
        kept = records.setdefault(content_id(statement.key, statement.value), record)
        for detail in details:
            if values := tags_in(detail) if detail.key == "tags" else ids_in(detail):
                kept[detail.key] = union(kept.get(detail.key, []), values)
    return list(records.values())


def find_trailers(message: str) -> list[Trailer]:
    found: list[Trailer] = []
    current, previous = None, ""
    for number, line in enumerate(spoken_lines(message)):
        line = plain_key(line)
        ours = _OURS.match(line)
        if ours and (current or not _is_prose(ours["key"], number, previous)):
            current = Trailer(ours["key"], _unquoted(ours), number, _indent(line))
            found.append(current)
        elif current and current.continues_on(line):
            current.lines.append(line.strip())
        else:
            current = None
            if found and line.strip() and not _FOREIGN.match(line.strip()):
                found[-1].is_heading = found[-1].lines == [""]
        # A subject is never wrapped.
        previous = line.strip() if number else ""
    return found


def spoken_lines(text: str) -> Iterator[str]:
    """Every line, but blank where the author only shows something: code, a quote, a comment."""
    fence = ""
    in_comment = False
    for line in re.split(r"\r\n?|\n", _as_meant(text)):
        bare = line.strip()
        if fence:
            fence = "" if bare.startswith(fence) and not bare.strip(fence[0]) else fence
            yield ""
        elif not in_comment and (opening := _FENCE.match(bare)):
            fence = opening[0]
            yield ""
        else:
            line, in_comment = _without_comments(line, in_comment)
            yield "" if bare.startswith(">") else line


def plain_key(line: str) -> str:
    """The key and its colon as ASCII, where a keyboard for another script has typed them."""
    if line.isascii():
        return line
    key, *rest = re.split("[:：﹕꞉∶]", line, maxsplit=1)
    plain = unicodedata.normalize("NFKC", key)
    return f"{plain}:{rest[0]}" if rest and _OURS.match(f"{plain}:") else line


def _as_meant(text: str) -> str:
    """Without colour codes and invisible marks, and with a typed line break before a key as one."""
    text = text if text.isascii() and "\x1b" not in text else re.sub(_UNSEEN, "", text)
    before_key = rf"(?:{_TYPED_BREAK})+ ?(?=(?:{'|'.join(map(str.title, (*KEYS, 'tags')))})[:：])"

    def mended(line: re.Match[str]) -> str:
        is_code = line[0].replace("`n", "").count("`") > 1
        return (
            line[0]
            if is_code
            else re.sub(f"{before_key}|(?:{_TYPED_BREAK}){{2,}}", "\n\n", line[0])
        )

    return re.sub(rf"(?m)^.*{before_key}.*", mended, text) if re.search(before_key, text) else text


def _unquoted(ours: re.Match[str]) -> str:
    value: str = ours["value"].rstrip()
    return re.sub("[\"'”’」]$", "", value) if ours["quote"] else value


def _without_comments(line: str, in_comment: bool) -> tuple[str, bool]:
    kept = []
    # A marker in backticks is talked about, not used.
    for piece in re.split(r"((?<!`)<!--|-->)", line):
        if piece == ("-->" if in_comment else "<!--"):
            in_comment = not in_comment
        elif not in_comment:
            kept.append(piece)
    return "".join(kept), in_comment


def _is_prose(key: str, number: int, previous: str) -> bool:
    """Whether a lower-case key is just a word: in a wrapped sentence, or a subject's area."""
    if not key.islower():
        return False
    if number == 0:
        return key != "decision"
    return (
        bool(previous) and not previous.endswith((".", "!", "?")) and not _FOREIGN.match(previous)
    )


def grouped(trailers: list[Trailer]) -> list[list[Trailer]]:
    """Each statement, then its details. Those above the first statement go with the first."""
    groups: list[list[Trailer]] = []
    early: list[Trailer] = []
    for trailer in trailers:
        if trailer.key not in _STATEMENTS:
            (groups[-1] if groups else early).append(trailer)
        elif trailer.value:
            groups.append([trailer] if groups else [trailer, *early])
    return groups


def tags_in(trailer: Trailer) -> list[str]:
    listed = re.split("[,，、]", trailer.value)
    tags = listed if listed[1:] else trailer.words
    return [tag for each in tags if (tag := " ".join(each.split()).lstrip("#"))]


def ids_in(trailer: Trailer) -> list[str]:
    """The ids that a `Supersedes:` lists; none if it holds anything else, such as a sentence."""
    words = [word.strip("`.") for word in trailer.words]
    listed = all(_ID.fullmatch(word) and (len(words) == 1 or not word.isalpha()) for word in words)
    return words if listed else []


def _indent(line: str) -> int:
    return len(line.expandtabs()) - len(line.expandtabs().lstrip())
