"""The signatures of one piece of work, each loaded and prepared only when it is needed."""

from collections import OrderedDict
from collections.abc import Callable, Sequence
from dataclasses import replace

from sigstudy.pen.signature import Signature
from verification.methods.movement import Movement, prepare
from verification.methods.pairs import Pairs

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
    ) -> None:
        self.xy_only, self.fixed_frame = xy_only, fixed_frame
        self.pairs = Pairs() if pairs is None else pairs
        self._load = load
        self._movements: OrderedDict[int, Movement] = OrderedDict()
        self._points = 0

    @classmethod
    def holding(cls, references: Sequence[Signature], *questioned: Signature, **options: bool) -> "Workspace":
        """Signatures already in memory: their ids count from 0, the references first."""
        if not references:
            raise ValueError("A template needs at least one reference.")
        return cls([*references, *questioned].__getitem__, None, **options)

    def __getitem__(self, id: int) -> Movement:
        if id in self._movements:
            self._movements.move_to_end(id)
        else:
            signature = self._load(id)
            if self.xy_only:
                signature = replace(signature, pressure=None, azimuth=None, altitude=None)
            self._movements[id] = prepare(signature)
            self._points += len(self._movements[id].time)
            while self._points > _POINTS_HELD:
                self._points -= len(self._movements.popitem(last=False)[1].time)
        return self._movements[id]
