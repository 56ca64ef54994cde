"""Arguments that several tools share."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

Paths = Annotated[
    Sequence[str], Field(description="The files or folders concerned, from the repository's top")
]
Id = Annotated[str, Field(description="A record's id or a node's key")]
