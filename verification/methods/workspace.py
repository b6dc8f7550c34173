"""The signatures of one piece of work, each loaded and prepared once, and the alignments between them."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from sigstudy.pen.signature import Floats, Signature
from verification.methods.alignment import Path, align
from verification.methods.movement import Movement, prepare
from verification.methods.paths import Paths


class Workspace:
    def __init__(
        self,
        load: Callable[[int], Signature],
        paths: Paths | None = None,
        *,
        xy_only: bool = False,
        fixed_frame: bool = True,
    ) -> None:
        self.load, self.xy_only, self.fixed_frame = load, xy_only, fixed_frame
        self.paths = Paths() if paths is None else paths
        self.differences: dict[tuple[int, int], Floats] = {}
        self._movements: dict[int, Movement] = {}

    @classmethod
    def holding(cls, *groups: Sequence[Signature], **options: bool) -> "Workspace":
        """Signatures already in memory: their ids count from 0 through the groups."""
        if not groups[0]:
            raise ValueError("A template needs at least one reference.")
        return cls([signature for group in groups for signature in group].__getitem__, None, **options)

    def __getitem__(self, id: int) -> Movement:
        if id not in self._movements:
            signature = self.load(id)
            if self.xy_only:
                signature = replace(signature, pressure=None, azimuth=None, altitude=None)
            self._movements[id] = prepare(signature, self.fixed_frame)
        return self._movements[id]

    def functions(self, a: int, b: int) -> tuple[Floats, Floats]:
        """The time functions that both signatures have."""
        first, second = self[a].functions, self[b].functions
        shared = min(first.shape[1], second.shape[1])
        return first[:, :shared], second[:, :shared]

    def movement_path(self, a: int, b: int) -> Path:
        first, second = self.functions(a, b)
        return self._path(f"{first.shape[1]} functions", a, b, first, second)

    def shape_path(self, a: int, b: int) -> Path:
        """The paper's DP matching, on the normalised coordinates (section 4.2)."""
        return self._path("shape", a, b, self[a].boxed, self[b].boxed)

    def _path(self, basis: str, a: int, b: int, first: Floats, second: Floats) -> Path:
        if a > b:
            return self._path(basis, b, a, second, first)[:, ::-1].copy()
        path = self.paths.get((basis, a, b))
        if path is None:
            path = align(first, second).path
            self.paths.add((basis, a, b), path)
        return path
