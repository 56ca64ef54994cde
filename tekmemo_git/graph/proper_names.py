"""Names that no list knows, such as `Model Registry` or `VPC`, told by their capitals."""

from __future__ import annotations

import re
from collections import Counter

from tekmemo_git.graph import technologies

# After a word in lower case, so never the start of a sentence or a heading in title case.
_NAME = re.compile(
    r"(?:\b[a-z]{2,}|^Use|^Prefer|^Ask|\ba) "
    r"((?:[A-Z][a-z]{2,}|[A-Z]{3,6})(?: (?:[A-Z][a-z]{2,}|[A-Z]{2,6})){0,3})"
    r"(?:(?<=[A-Z])s)?(?![\w/-]|\.\w| [A-Z])",
    re.M,
)
_HEADING = re.compile(r"^[ \t]*[#=|].*", re.M)
_NOT_NAMES = re.compile(
    r"""\b(?:(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)days?|January|February|March|April|May|June|July
      |August|September|October|November|December|English|The|This|That|Option|Phase|Step|Section
      |Day|Layer|Tier|Issue|Figure|Table|Note|Not|Yes|True|False|None|MUST|SHALL|SHOULD|MAY|NOT|NEVER|ALWAYS|ONLY|ALL|AND
      |ANY|BOTH|ONE|ARE|NEW|FIRST|BEFORE|AFTER|ALSO|TODO|WIP|TBD)\b
      |^(?:ADR|API|URL|URI|RFC|PEP|CLI|SDK|HTTPS?|GET|PUT|POST|CPU|README)$""",
    re.X,
)
# In a text longer than this, a name that comes up once is an aside.
_SHORT_TEXT = 400


def proper_names(text: str) -> Counter[str]:
    found = Counter(_NAME.findall(_HEADING.sub("", text)))
    least = 1 if len(text) <= _SHORT_TEXT else 2
    return Counter({name: n for name, n in found.items() if n >= least and _is_new(name)})


def _is_new(name: str) -> bool:
    known = any(map(technologies.by_name, [name, *name.split()]))
    return not known and not _NOT_NAMES.search(name)
