"""The parts of a score, as an explanation names them."""

from verification.methods.catalogue import SPACES, Described

COMPONENTS = SPACES | {
    "alignment": Described("Alignment cost", "The overall difference between the aligned movements."),
    "trajectory": Described("Shape and speed", "The pen's position, heading and speed along the path."),
    "outline": Described("Outline", "The pen's position, once slant, rotation and proportions are matched."),
    "acceleration": Described("Acceleration", "Where, and how hard, the pen speeds up, brakes and turns."),
    "jerk": Described("Fluency", "Where the acceleration changes abruptly (the size of the jerk)."),
    "jerk_direction": Described("Fine movement", "Which way the acceleration changes (the jerk in x and y)."),
    "turning": Described("Turning", "Where, and how hard, the pen turns left and right."),
    "turning_jerk": Described(
        "Turning changes", "How the pen enters and leaves its turns (the sideways jerk)."
    ),
    "pressure_change": Described("Pressure changes", "Where the pressure rises and falls."),
    "sway": Described("Pen sway", "How the pen's tilt changes along the path."),
    "duration": Described("Duration", "How much longer the signing took. Being quicker costs nothing."),
    "pressure_level": Described("Pressure level", "The mean pressure."),
    "tilt": Described("Pen tilt", "How the pen was held, on average."),
}
