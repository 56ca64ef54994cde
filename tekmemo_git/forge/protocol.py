"""What the bot needs from a code host. A plugin supplies it through `memo_forge`."""

from typing import Literal, NamedTuple, Protocol

from tekmemo_git.model.values import Commit


class PullRequest(NamedTuple):
    id: str  # As people write it, such as "#12".
    url: str
    title: str
    description: str
    author: str
    state: Literal["open", "merged", "closed"]
    base: str = ""  # The branch that it is merged into.
    default_branch: str = ""
    merged_at: str = ""  # ISO 8601
    merge_commit: Commit | None = None


class Comment(NamedTuple):
    """A comment or a review. `is_ours` if the account that the bot runs as wrote it."""

    id: str
    url: str
    text: str
    author: str
    date: str  # ISO 8601
    path: str = ""  # The file that it was written on, if any.
    is_ours: bool = False


class Source(Protocol):
    """The reading half of a forge."""

    def pull_requests(self) -> list[PullRequest]:
        """Those that this CI job is about, oldest first. One push can merge several, or none."""

    def commits(self, pull: PullRequest) -> list[Commit]:
        """Oldest first. Their `paths` are not read, so they can be left empty."""

    def paths(self, changed_by: PullRequest | Commit) -> list[str]: ...

    def comments(self, pull: PullRequest) -> list[Comment]:
        """Everyone's comments and reviews, oldest first."""

    def can_write(self, author: str) -> bool:
        """Whether a comment's author has write access to the repository."""


class Forge(Source, Protocol):
    """A code host, as one CI job sees it. Failures raise `MemoError`."""

    comment_limit: int  # In characters.

    def publish(self, pull: PullRequest, text: str, replacing: Comment | None) -> str:
        """Post or update the bot's comment, or show it some other way. Says where it is."""
