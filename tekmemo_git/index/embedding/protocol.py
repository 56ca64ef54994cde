"""What a plugin's `memo_embedder` hook gives."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol, TypeAlias

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Floats: TypeAlias = "NDArray[np.float32]"


class Embedder(Protocol):
    @property
    def name(self) -> str:
        """Keys the stored vectors."""

    def embed(self, texts: Sequence[str]) -> Floats:
        """One row a text, of unit length, or all zeros for a text that means nothing to it."""
