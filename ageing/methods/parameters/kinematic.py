"""The measures of the pen's movement itself, which need no fit."""

from typing import TYPE_CHECKING

from ageing.methods.parameters.record import LENGTH_UNIT, Family, Parameter, Scale

if TYPE_CHECKING:
    from ageing.methods.kinematics.movement import Movement

KINEMATIC: "dict[str, Parameter[Movement]]" = {
    "duration": Parameter(
        "Duration",
        "s",
        "Time from the first ink to the last.",
        Family.TEMPO,
        lambda pen: pen.signature.duration,
    ),
    "in_air_time": Parameter(
        "In-air time", "s", "Time between pen strokes.", Family.TEMPO, lambda pen: pen.signature.in_air_time
    ),
    "size": Parameter(
        "Size",
        LENGTH_UNIT,
        "Root mean square distance of the ink from its centre, in the file's units.",
        Family.SIZE,
        lambda pen: pen.size,
        Scale.LENGTH,
    ),
}
