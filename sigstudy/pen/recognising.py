"""Which layout a file is in. Content decides; its name and its neighbours choose among what that allows."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import TypeVar

from sigstudy.pen.errors import ReadError
from sigstudy.pen.layouts import Layout, all_layouts
from sigstudy.pen.source import Source

Key = TypeVar("Key")


def recognise(source: Source) -> Layout:
    layouts = all_layouts()
    if chosen := source.options.layout:
        if chosen not in layouts:
            raise ReadError(f"“{chosen}” is not a layout; there are {', '.join(layouts)}")
        return layouts[chosen]
    possible = [each for each in layouts.values() if not each.last_resort and each.matches(source)]
    usual = layouts.get(source.options.neighbours)
    if source.grid or usual or len(possible) > 1:
        possible = _vouched_for(source, possible, usual)
    possible = possible or [each for each in layouts.values() if each.last_resort and each.matches(source)]
    if len(possible) > 1:
        labels = " or ".join(each.label for each in possible)
        raise ReadError(f"it could be {labels}, and its name does not tell which; choose its layout")
    if possible:
        return possible[0]
    if source.text.strip() or not source.data.strip():
        raise ReadError("it holds no points", 1)
    raise ReadError("it is not pen data but a binary file, such as a picture or a scan")


def _vouched_for(source: Source, matching: list[Layout], usual: Layout | None) -> list[Layout]:
    named = [each for each in matching if each.identify(source.name)]
    if (
        usual
        and (usual in matching or _is_excused(usual, source))
        and (not named or usual.identify(source.name))
    ):
        return [usual]
    by_name = (each for each in all_layouts().values() if each.identify(source.name))
    return named or [each for each in by_name if _is_excused(each, source)][:1] or matching


def _is_excused(layout: Layout, source: Source) -> bool:
    misfit = layout.misfit(source)
    return misfit is not None and misfit.harmless


def nearest_layout(source: Source) -> str:
    """For a file in no layout: what it nearly is, and what is wrong. Empty if it is near none."""
    if source.grid is None or source.options.layout:
        return ""
    layouts = all_layouts()
    usual = [layouts[key] for key in [source.options.neighbours] if key in layouts]
    named = [each for each in layouts.values() if each.identify(source.name)]
    counted = [layouts["svc2004"]] if source.grid.count is not None else []
    for layout in usual + named + counted:
        if misfit := layout.misfit(source):
            return f"it is nearly {layout.label}, but {misfit.cause}"
    for layout in usual + named[::-1]:
        try:
            layout.read(source)
        except ReadError as error:
            return f"its {'neighbours are' if usual else 'name is that of'} {layout.label}, but {error.cause}"
    return ""


def odd_ones_out(files: Iterable[tuple[Key, str, str]]) -> dict[Key, str]:
    """Of files given by key, name and layout ("" if refused): those unlike most of their folder's files with
    that extension, each with the layout of these."""
    families = defaultdict[tuple[str, str], list[tuple[Key, str]]](list)
    for key, name, layout in files:
        folder, _, file = name.rpartition("/")
        families[folder, file.rpartition(".")[2].lower() * ("." in file)].append((key, layout))
    found: dict[Key, str] = {}
    for family in families.values():
        counts = Counter(layout for _, layout in family if layout)
        for usual, count in counts.most_common(1):
            if 2 * count >= len(family) + (len(counts) > 1) and not all_layouts()[usual].last_resort:
                found |= {key: usual for key, layout in family if layout != usual}
    return found
