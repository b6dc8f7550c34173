"""The matchers behind one interface."""

from collections.abc import Callable, Sequence

import numpy as np

from sigstudy.pen.signature import Floats, Signature
from verification.methods.catalogue import DEFAULT_MATCHER
from verification.methods.eigenspace import eigenspace
from verification.methods.fusion import dtw, fusion
from verification.methods.workspace import Workspace

# From references and questioned ids to each component's part of each score; NaN where it has no data.
Matcher = Callable[[Workspace, Sequence[int], Sequence[int]], dict[str, Floats]]

_MATCHERS: dict[str, Matcher] = {"fusion": fusion, "dtw": dtw, "eigenspace": eigenspace}


def get_matcher(name: str) -> Matcher:
    if name not in _MATCHERS:
        raise ValueError(f"Unknown matcher {name!r}: choose from {', '.join(_MATCHERS)}.")
    return _MATCHERS[name]


def total(components: dict[str, Floats]) -> Floats:
    return np.nansum(list(components.values()), axis=0)


def score(
    references: Sequence[Signature], questioned: Signature, matcher: str = DEFAULT_MATCHER, **options: bool
) -> float:
    """Higher is more likely genuine. The options are `xy_only` and `fixed_frame`, as in `Design`."""
    workspace, m = Workspace.holding(references, questioned, **options), len(references)
    return float(total(get_matcher(matcher)(workspace, range(m), [m]))[0])
