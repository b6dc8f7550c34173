"""What a coarse clock does to the measures of real signatures.

python benchmarks/clocks.py SVC2004-Task2.zip
"""

import sys

import numpy as np
import pandas as pd
from recordings import svc2004
from scipy.interpolate import CubicSpline

from ageing.methods import fit
from sigstudy.pen import Signature, read_bytes

CLOCKS = [(200, 4), (133.33, 15.625), (100, 15.625), (60, 15.625), (142.1, 10)]  # Hz, and the tick in ms


def as_file(signature: Signature, rate_hz: float, tick_ms: float) -> bytes:
    """The movement at this rate, with its times cut to the clock's ticks."""
    t = np.arange(0, signature.duration, 1 / rate_hz)
    x, y = (CubicSpline(signature.t, each)(t) for each in (signature.x, signature.y))
    ink = np.interp(t, signature.t, signature.pen_down) > 0.999
    ms = np.floor(np.floor((1000 * t + 3.3) / tick_ms) * tick_ms) if tick_ms else 1000 * t
    table = pd.DataFrame({"t_ms": ms, "x_mm": x.round(2), "y_mm": y.round(2), "pen_down": ink.astype(int)})
    return table.to_csv(index=False).encode()


def measures(data: bytes) -> tuple[float, float, float, int]:
    signature = read_bytes(data, "a.csv")
    strokes = fit(signature).strokes
    return signature.recording.rate_hz, strokes[:, 4].mean(), strokes[:, 5].mean(), len(strokes)


def main() -> None:
    signatures = [each for (_, number), each in svc2004(sys.argv[1]).items() if 11 <= number <= 15]
    print(f"{len(signatures)} signatures; each clock against a true one")
    for rate_hz, tick_ms in CLOCKS:
        true, coarse = (
            np.array([measures(as_file(s, rate_hz, t)) for s in signatures]) for t in (0, tick_ms)
        )
        worst_rate, change = abs(coarse[:, 0] / rate_hz - 1).max(), coarse - true
        mu = change[:, 1]
        print(
            f"{rate_hz:g} Hz, tick {tick_ms:g} ms: rate off by at most {worst_rate:.1%}; "
            f"mean Δμ {mu.mean():+.4f}, 95% of |Δμ| under {np.quantile(abs(mu), 0.95):.3f}; "
            f"mean Δσ {change[:, 2].mean():+.5f}; mean ΔN {change[:, 3].mean():+.2f}"
        )


if __name__ == "__main__":
    main()
