"""Which traces a document draws, and the channels, device and start of time that hold for each."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import TYPE_CHECKING, NamedTuple

from sigstudy.pen.errors import ReadError
from sigstudy.pen.markup import tag_of
from sigstudy.pen.source import to_number

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
_DEEPEST = 50  # of groups, and of references to references


class Context(NamedTuple):
    format: "Element | None" = None
    source: "Element | None" = None
    timestamp: "Element | None" = None


class Document:
    def __init__(self, root: "Element") -> None:
        self.root = root
        self._by_id = {name: each for each in root.iter() if (name := each.get(_XML_ID) or each.get("id"))}
        self._contexts: dict[Element, Context] = {}
        self._defined = {each for block in root.iterfind(".//{*}definitions") for each in block.iter()}

    def traces(self) -> list[tuple["Element", Context]]:
        """In the document's order. One among the definitions counts only where a view shows it."""
        return list(self._walk(list(self.root), Context(), set(), 0))

    def start_ms(self, timestamp: "Element | None", depth: int = 0) -> float:
        if timestamp is None:
            return 0.0
        _check_depth(depth)
        offset = to_number(timestamp.get("timeOffset", "0"), None)
        if time := timestamp.get("time"):
            return to_number(time, None) + offset
        if text := timestamp.get("timeString"):
            try:
                moment = datetime.fromisoformat(text)
            except ValueError as error:
                raise ReadError(f"its timestamp “{text[:40]}” is not a time") from error
            return 1000 * moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() + offset
        return self.start_ms(self.referred(timestamp, "timestampRef"), depth + 1) + offset

    def referred(self, element: "Element", attribute: str) -> "Element | None":
        return self._by_id.get(element.get(attribute, "").removeprefix("#"))

    def _walk(
        self, elements: list["Element"], current: Context, seen: set["Element"], depth: int
    ) -> Iterator[tuple["Element", Context]]:
        _check_depth(depth)
        for element in elements:
            if element in seen:
                continue
            seen.add(element)
            match tag_of(element):
                case "trace":
                    yield element, self._named_by(element, current)
                case "context":
                    current = self._contexts[element] = self._resolved(element, current, 0)
                case "traceFormat":
                    current = current._replace(format=element)
                case "inkSource":
                    current = _with_source(current, element)
                case "timestamp":
                    current = current._replace(timestamp=element)
                case "definitions" | "canvas":
                    pass
                case _:  # a group, a view, or another document around the ink
                    shown = self.referred(element, "traceDataRef")
                    inner = [shown] if shown is not None and shown in self._defined else list(element)
                    yield from self._walk(inner, self._named_by(element, current), seen, depth + 1)

    def _named_by(self, element: "Element", current: Context, depth: int = 0) -> Context:
        if (context := self.referred(element, "contextRef")) is None:
            return current
        if context not in self._contexts:
            self._contexts[context] = self._resolved(context, Context(), depth + 1)
        own = self._contexts[context]
        # By the standard, what it leaves open takes the default. Writers mean what is current.
        return Context(*(b if a is None else a for a, b in zip(own, current, strict=True)))

    def _resolved(self, context: "Element", current: Context, depth: int) -> Context:
        _check_depth(depth)
        inherited = self._named_by(context, current, depth)
        format, source, timestamp = (
            self._part(context, tag) for tag in ("traceFormat", "inkSource", "timestamp")
        )
        found = inherited if source is None else _with_source(inherited, source)
        return Context(
            found.format if format is None else format,
            found.source,
            found.timestamp if timestamp is None else timestamp,
        )

    def _part(self, context: "Element", tag: str) -> "Element | None":
        own = context.find(f"{{*}}{tag}")
        return self.referred(context, f"{tag}Ref") if own is None else own


def _with_source(context: Context, source: "Element") -> Context:
    own = source.find("{*}traceFormat")
    return context._replace(source=source, format=context.format if own is None else own)


def _check_depth(depth: int) -> None:
    if depth > _DEEPEST:
        raise ReadError(f"its groups or references run in a circle, or more than {_DEEPEST} deep")
