"""The signatures of one piece of work, each loaded and prepared only when it is needed."""

from collections import OrderedDict
from collections.abc import Callable, Sequence
from typing import Any

from sigstudy.pen.signature import Signature
from verification.methods.equipment import xy_of
from verification.methods.movement import Movement, prepare
from verification.methods.pairs import Pairs
from verification.methods.protocols import Design

# About 30 MB of movements. Past this, those that have gone unused the longest make room.
_POINTS_HELD = 100_000


class Workspace:
    def __init__(
        self,
        load: Callable[[int], Signature],
        pairs: Pairs | None = None,
        *,
        xy_only: bool = False,
        fixed_frame: bool = True,
        dimensions: int = Design.dimensions,
    ) -> None:
        self.xy_only, self.fixed_frame, self.dimensions = xy_only, fixed_frame, dimensions
        self.pairs = Pairs() if pairs is None else pairs
        self._load = load
        self._movements: OrderedDict[int, Movement] = OrderedDict()
        self._points = 0

    @classmethod
    def holding(cls, references: Sequence[Signature], *questioned: Signature, **options: Any) -> "Workspace":
        """Signatures already in memory: their ids count from 0, the references first."""
        if not references:
            raise ValueError("A template needs at least one reference.")
        return cls([*references, *questioned].__getitem__, None, **options)

    def signature(self, id: int) -> Signature:
        signature = self._load(id)
        return xy_of(signature) if self.xy_only else signature

    def __getitem__(self, id: int) -> Movement:
        if id in self._movements:
            self._movements.move_to_end(id)
        else:
            self._movements[id] = prepare(self.signature(id))
            self._points += len(self._movements[id].time)
            while self._points > _POINTS_HELD:
                self._points -= len(self._movements.popitem(last=False)[1].time)
        return self._movements[id]
