"""The measures of the pen's movement itself, which need no fit."""

from typing import TYPE_CHECKING

from ageing.methods.parameters.record import LENGTH_UNIT, Cause, Family, Leak, Parameter, Scale

if TYPE_CHECKING:
    from ageing.methods.kinematics.movement import Movement

_OWN_RHYTHM = "Quick writing has its own rhythm at 3–12 Hz, so a change of tempo alone moves it."

KINEMATIC: "dict[str, Parameter[Movement]]" = {
    "duration": Parameter(
        "Duration",
        "s",
        "Time from the first ink to the last.",
        Family.TEMPO,
        lambda pen: pen.signature.duration,
    ),
    "in_air_time": Parameter(
        "In-air time", "s", "Time between pen strokes.", Family.TEMPO, lambda pen: pen.in_air_time
    ),
    "in_air_share": Parameter(
        "In-air share",
        "",
        "Share of the duration for which the pen is lifted.",
        Family.TEMPO,
        lambda pen: pen.in_air_time / pen.signature.duration,
        resolution=0.025,
        leaks=(Leak(Cause.DURATION, -0.12, 0),),
    ),
    "mean_speed": Parameter(
        "Mean speed",
        f"{LENGTH_UNIT}/s",
        "Length of the ink divided by the time that the pen is down.",
        Family.TEMPO,
        lambda pen: pen.of_flow(lambda flow: flow.mean_speed),
        Scale.LENGTH,
    ),
    "peak_speed": Parameter(
        "Peak speed",
        f"{LENGTH_UNIT}/s",
        "Highest speed of the pen on the surface.",
        Family.TEMPO,
        lambda pen: pen.of_flow(lambda flow: flow.peak_speed),
        Scale.LENGTH,
    ),
    "size": Parameter(
        "Size",
        LENGTH_UNIT,
        "Root mean square distance of the ink from its centre, in the file's units.",
        Family.SIZE,
        lambda pen: pen.ink.size,
        Scale.LENGTH,
    ),
    "width": Parameter(
        "Width",
        LENGTH_UNIT,
        "Distance from the leftmost ink to the rightmost.",
        Family.SIZE,
        lambda pen: pen.extent(pen.signature.x),
        Scale.LENGTH,
    ),
    "height": Parameter(
        "Height",
        LENGTH_UNIT,
        "Distance from the lowest ink to the highest.",
        Family.SIZE,
        lambda pen: pen.extent(pen.signature.y),
        Scale.LENGTH,
    ),
    "path_length": Parameter(
        "Path length",
        LENGTH_UNIT,
        "Distance that the pen travels on the surface.",
        Family.SIZE,
        lambda pen: pen.of_flow(lambda flow: flow.length),
        Scale.LENGTH,
    ),
    "in_air_path": Parameter(
        "In-air path",
        LENGTH_UNIT,
        "Distance that the pen travels between pen strokes, where the tablet follows it in the air.",
        Family.SIZE,
        lambda pen: pen.in_air_path,
        Scale.LENGTH,
    ),
    "spiral_spacing": Parameter(
        "Spiral spacing",
        LENGTH_UNIT,
        "Distance between successive turns of a drawn spiral.",
        Family.SIZE,
        lambda pen: pen.spiral.spacing,
        Scale.LENGTH,
    ),
    "jerk": Parameter(
        "Normalised jerk",
        "ln",
        "How abruptly the pen's acceleration changes within a pen stroke, whatever its size and duration, "
        "on a log scale where higher is less smooth.",
        Family.FLUENCY,
        lambda pen: pen.of_flow(lambda flow: flow.log_jerk),
        caution="It also rises when more is written without lifting the pen.",
        logarithmic=True,
        resolution=0.03,
        leaks=(Leak(Cause.FIXED_FILTER, 0, 2.5),),
    ),
    "speed_peaks": Parameter(
        "Speed peaks",
        "per pen stroke",
        "How often the pen speeds up and slows down again between landing and lifting.",
        Family.FLUENCY,
        lambda pen: pen.of_flow(lambda flow: flow.peaks_per_pen_stroke),
        resolution=0.02,
        leaks=(Leak(Cause.FIXED_FILTER, 0, 1.3),),
    ),
    "pen_lifts": Parameter(
        "Pen lifts",
        "lifts",
        "Number of times that the pen leaves the surface and comes back.",
        Family.FLUENCY,
        lambda pen: len(pen.lifts),
    ),
    "pauses": Parameter(
        "Pauses",
        "pauses",
        "Number of times that the pen rests on the surface, for about 0.2 s or more at a usual tempo and "
        "for longer in slower writing.",
        Family.FLUENCY,
        lambda pen: pen.of_flow(lambda flow: flow.pauses),
        caution="Signatures have so few that the count hardly repeats.",
        leaks=(Leak(Cause.FIXED_FILTER, 0, 1.5),),
    ),
    "tremor_power": Parameter(
        "Tremor power",
        "dB",
        "How far the pen shakes at 3–12 Hz in pen strokes of a second or more, for the drawing's size: "
        "−40 dB is 1% of it, and −20 dB is 10%.",
        Family.FLUENCY,
        lambda pen: pen.tremor.power_db,
        caution=f"{_OWN_RHYTHM} It shows tremor only in slow drawing, such as a spiral.",
        logarithmic=True,
        resolution=0.1,
        leaks=(Leak(Cause.DURATION, -32, 0),),
    ),
    "tremor_frequency": Parameter(
        "Tremor frequency",
        "Hz",
        "Frequency of the strongest shaking at 3–12 Hz, in pen strokes of a second or more.",
        Family.FLUENCY,
        lambda pen: pen.tremor.frequency,
        caution=f"{_OWN_RHYTHM} It means little where tremor power is low.",
    ),
    "spiral_deviation": Parameter(
        "Spiral deviation",
        "",
        "How far a drawn spiral strays from the nearest perfect one, as a share of the spacing of its turns.",
        Family.FLUENCY,
        lambda pen: pen.spiral.deviation,
    ),
    "mean_pressure": Parameter(
        "Mean pressure",
        "device units",
        "How hard the pen presses, on average, between its landings and lifts.",
        Family.PRESSURE,
        lambda pen: pen.pressure.mean,
        Scale.DEVICE,
    ),
    "pressure_variation": Parameter(
        "Pressure variation",
        "",
        "How unevenly the pen presses: the standard deviation of its pressure as a share of the mean.",
        Family.PRESSURE,
        lambda pen: pen.pressure.variation,
        Scale.DEVICE,
    ),
}
