"""XML and JSON, parsed within the limits."""

import json
from typing import TYPE_CHECKING, Any

from sigstudy.pen import limits
from sigstudy.pen.errors import ReadError
from sigstudy.pen.source import too_many_points

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element


def parse_xml(text: str) -> "Element":
    from defusedxml import DefusedXmlException, ElementTree

    if text.count("<") + text.count(",") + text.count("=") / 10 > 1.5 * limits.POINTS_PER_FILE:
        raise too_many_points()
    try:
        return ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise ReadError(f"it is not valid XML ({str(error).partition(':')[0]})", error.position[0]) from error
    except DefusedXmlException as error:
        raise ReadError("it defines XML entities, which can expand without bound") from error


def tag_of(element: "Element") -> str:
    """Without its namespace."""
    return element.tag.rpartition("}")[2]


def parse_json(text: str) -> Any:
    if text.count("{") + text.count("[") + text.count(",") > 10 * limits.POINTS_PER_FILE:
        raise too_many_points()
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise ReadError(f"it is not valid JSON ({error.msg})", error.lineno) from error
    except (RecursionError, ValueError) as error:
        raise ReadError("its JSON is nested too deeply or holds an absurd number") from error
