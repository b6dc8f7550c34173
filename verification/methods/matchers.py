"""Every matcher behind one interface, from the forms in which a user can give one."""

import sys
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np

from sigstudy.pen.signature import Floats, Signature
from verification.methods.catalogue import BUILT_IN, DEFAULT_MATCHER, Matcher
from verification.methods.eigenspace import eigenspace
from verification.methods.fusion import dtw, fusion
from verification.methods.installed import NAME, all_matchers
from verification.methods.own_matchers import MatcherError, describe_error, enrolling
from verification.methods.workspace import Workspace

# From references and questioned ids to each component's part of each score; NaN where it has no data.
Components = Callable[[Workspace, Sequence[int], Sequence[int]], dict[str, Floats]]


@dataclass(frozen=True)
class BuiltIn:
    """It enrols and scores as anyone's matcher does. Evaluations call `components`, to share alignments."""

    components: Components

    def enrol(self, references: Sequence[Signature]) -> list[Signature]:
        return list(references)

    def score(self, template: list[Signature], questioned: Signature, **options: Any) -> float:
        workspace, m = Workspace.holding(template, questioned, **options), len(template)
        return float(total(self.components(workspace, range(m), [m]))[0])


FUSION, DTW, EIGENSPACE = BuiltIn(fusion), BuiltIn(dtw), BuiltIn(eigenspace)
EIGENSPACE_GLOBAL = BuiltIn(partial(eigenspace, with_local=False))
EIGENSPACE_LOCAL = BuiltIn(partial(eigenspace, with_global=False))


def total(components: dict[str, Floats]) -> Floats:
    """Rounded: the last bits depend on what was scored together, and would break ties between copies."""
    return np.nansum(list(components.values()), axis=0).round(9)


def get_matcher(name: str) -> Components:
    if name not in BUILT_IN:
        raise ValueError(f"Unknown matcher {name!r}: choose from {', '.join(BUILT_IN)}.")
    return resolve(BUILT_IN[name]).components


def score(
    references: Sequence[Signature], questioned: Signature, matcher: str = DEFAULT_MATCHER, **options: Any
) -> float:
    """Higher is more likely genuine. The options are those of `Design.options`."""
    return BuiltIn(get_matcher(matcher)).score(list(references), questioned, **options)


def by_name(given: Any) -> dict[str, Any]:
    """From one matcher, a list of them, or a dict that names them. Raises ValueError."""
    if isinstance(given, Mapping):
        named = list(given.items())
    else:
        named = [_named(each) for each in (given if isinstance(given, list | tuple) else [given])]
    if not named:
        raise ValueError("Give at least one matcher.")
    found: dict[str, Any] = {}
    for name, matcher in named:
        if found.setdefault(name, matcher) != matcher:
            raise ValueError(
                f"Two matchers are called {name}. Name them, as --matcher old=module:name "
                "(in Python, with a dict)."
            )
    for name, matcher in found.items():
        if resolve(matcher) is not resolve(BUILT_IN.get(name, matcher)):
            raise ValueError(f"{name} is the name of a built-in matcher. Give yours another.")
    return found


def _named(given: Any) -> tuple[str, Any]:
    name, _, code = given.partition("=") if isinstance(given, str) else ("", "", "")
    return (name, code) if code and NAME.fullmatch(name) else (_name_of(given), given)


def _name_of(given: Any) -> str:
    if isinstance(given, str):
        return given.rpartition(":")[2]
    name = getattr(given, "__name__", None) or getattr(getattr(given, "func", None), "__name__", None)
    return (name or type(given).__name__).strip("<>")


def resolve(given: Any) -> Any:
    """The function or object behind a name, a `module:name` or a class. Raises MatcherError."""
    if isinstance(given, Matcher):
        return _loaded(given.code)
    if isinstance(given, str | type):
        return _loaded(given)
    enrolling(given)
    return given


def _loaded(given: str | type) -> Any:
    code = all_matchers()[given].code if isinstance(given, str) and given in all_matchers() else given
    if isinstance(code, str) and ":" not in code:
        raise MatcherError(
            f"Unknown matcher {given!r}: choose from {', '.join(all_matchers())}, or give module:name."
        )
    try:
        found = _imported(code) if isinstance(code, str) else code
        found = _instance_of(found) if isinstance(found, type) else found
    except (Exception, SystemExit) as error:
        raise MatcherError(
            f"The matcher {_name_of(given)} can't be loaded: {': '.join(describe_error(error))}."
        ) from error
    enrolling(found)
    return found


@cache
def _instance_of(kind: type) -> Any:
    """Once, since it may load a model."""
    return kind()


def _imported(code: str) -> Any:
    module, _, name = code.rpartition(":")
    if module.endswith(".py"):  # by its path, since two versions of a matcher may share a file name
        path = Path(module).resolve(strict=True)
        module = f"matcher_{zlib.crc32(bytes(path) + path.read_bytes())}"  # an edited one is loaded anew
        if module not in sys.modules:
            sys.path.append(str(path.parent))  # for what it imports
            loader = SourceFileLoader(module, str(path))
            sys.modules[module] = made = module_from_spec(ModuleSpec(module, loader, origin=str(path)))
            made.__file__ = str(path)
            try:
                loader.exec_module(made)
            except BaseException:
                del sys.modules[module]
                raise
    return resolve_name(f"{module}:{name}")
