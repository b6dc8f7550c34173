"""The four figures of Tanaka and Bargiela, for subjects of an evaluation."""

from typing import TYPE_CHECKING, Any, TypedDict

import numpy as np
from django.urls import reverse

from sigstudy.pen.signature import Floats
from sigstudy.results.charts import BLUE, INK, PALETTE, SKY, Chart, Plotly, make_chart, plain
from sigstudy.studies.signatures import load_signatures
from verification.figures.style import KIND_STYLES, PAPER_AXES, THRESHOLD_LINE, segments
from verification.methods import Kind, Scores
from verification.methods.catalogue import KINDS, SPACES, counted
from verification.models import Alignments
from verification.results import Evaluation

if TYPE_CHECKING:
    from verification.methods.paper_figures import AverageSignature

_MOST_OF_A_KIND = 40
_PRESSURES = (
    ("Weak", "cross-thin-open", SKY),
    ("Medium", "x-thin-open", BLUE),
    ("Strong", "asterisk-open", INK),
)


class PaperFigures(TypedDict):
    planes: list[Chart]  # of the first subject; global features first
    averages: list[Chart]  # these are ink
    eigenvalues: list[Chart]  # of the first subject, as the next is
    features: list[list[object]]  # each signature's file and kind, its FEATURES and their unit


def paper_figures(evaluation: Evaluation, codes: list[str]) -> PaperFigures:
    """Each template is that of the subject's first trial."""
    from verification.methods.paper_figures import average_of, planes_of
    from verification.methods.paper_tables import eigenvalue_rows, table_1
    from verification.methods.workspace import Workspace

    figures, files = PaperFigures(planes=[], averages=[], eigenvalues=[], features=[]), evaluation.files
    for place, code in enumerate(codes):
        if not (scores := evaluation.scores_of(code, evaluation.matchers[0])):
            continue
        tested = {} if place else _tested(scores)
        signatures = load_signatures([*scores.templates[0].references, *tested])
        if not (references := [pk for pk in scores.templates[0].references if pk in signatures]):
            continue
        pairs = Alignments.pairs_of(evaluation.run.study_id, code)
        workspace = Workspace(signatures.__getitem__, pairs, **evaluation.design.options)
        average = average_of(workspace, references)
        figures["averages"].append(_average_chart(average, place + 2, code, len(references)))
        if questioned := [pk for pk in tested if pk in signatures]:
            kinds = np.array([tested[pk] for pk in questioned])
            links = np.array([_explanation_url(evaluation, code, pk) for pk in questioned])
            names = np.array([files[pk] for pk in questioned])
            own = dict.fromkeys(references, "reference") | {pk: tested[pk].name.lower() for pk in questioned}
            figures["features"] = [[files[pk], kind, *table_1(workspace, pk)] for pk, kind in own.items()]
            if spectra := eigenvalue_rows(workspace, references):
                figures["eigenvalues"] = [_eigenvalue_chart(spectra, code, workspace.dimensions)]
            figures["planes"] = [
                _plane_chart(space, errors, kinds, links, names, code, len(references))
                for space, errors in planes_of(workspace, references, questioned).items()
            ]
    return figures


def _tested(scores: Scores) -> dict[int, Kind]:
    """Genuine signatures and the hardest forgeries of the first trial, evenly thinned."""
    rows = scores.rows[scores.rows["template"] == 0]
    tested: dict[int, Kind] = {}
    for kind in (Kind.GENUINE, scores.hardest_forgeries or Kind.SKILLED):
        ids = rows["questioned"][rows["kind"] == kind].tolist()
        tested |= dict.fromkeys(ids[:: -(-len(ids) // _MOST_OF_A_KIND) or 1], kind)
    return tested


def _explanation_url(evaluation: Evaluation, code: str, signature_id: int) -> str:
    run = evaluation.run
    url = reverse(
        "verification:explain", args=[run.study_id, run.pk, evaluation.subject_ids[code], 1, signature_id]
    )
    return f"{url}?matcher=eigenspace"


def _plane_chart(
    space: str,
    errors: Floats,
    kinds: np.ndarray,
    links: np.ndarray,
    files: np.ndarray,
    code: str,
    references: int,
) -> Chart:
    traces, rows = [], []
    for name, kind in KINDS.items():
        shown = (kinds == kind) & np.isfinite(errors).all(axis=1)
        if shown.any():
            style = KIND_STYLES[name]
            traces.append(
                {
                    "name": f"{style.label} (n = {shown.sum()})",
                    "mode": "markers",
                    "x": errors[shown, 0],
                    "y": errors[shown, 1],
                    "customdata": links[shown],
                    "marker": {
                        "color": style.colour,
                        "symbol": style.symbol,
                        "size": 8,
                        "line": {"width": 1.5},
                    },
                    "hovertext": [plain(file) for file in files[shown]],
                    "hovertemplate": "%{hovertext}<br>error1 %{x:.3g}, error2 %{y:.3g}<extra></extra>",
                }
            )
            rows += [
                (code, name, *row, file)
                for row, file in zip(errors[shown].tolist(), files[shown].tolist(), strict=True)
            ]
    layout = {
        "xaxis": _error_axis("error1, within the subspace", errors[:, 0]),
        "yaxis": _error_axis("error2, from the subspace", errors[:, 1]),
    }
    return make_chart(
        f"errors-{space}",
        f"Figure {1 if space == 'global' else 4}. {SPACES[space].label} of {code}",
        traces,
        layout | {"showlegend": True},
        columns=["subject", "kind", "error1", "error2", "file"],
        rows=rows,
        caption=f"{SPACES[space].description} Against {counted(references, 'reference')}; no unit.",
    )


def _eigenvalue_chart(rows: list[list[Any]], code: str, dimensions: int) -> Chart:
    traces = [
        {
            "name": described.label,
            "mode": "lines+markers",
            "x": [axis for _, axis, _, _ in own],
            "y": [100 * share for *_, share in own],
            "customdata": [value for _, _, value, _ in own],
            "line": {"color": colour, "width": 1.5},
            "marker": {"symbol": symbol},
            "hovertemplate": "eigenvalue %{customdata:.3g}, %{y:.1f}%",
        }
        for symbol, ((space, described), colour) in enumerate(zip(SPACES.items(), PALETTE, strict=False))
        if (own := [row for row in rows if row[0] == space])
    ]
    cut = dimensions + 0.5
    return make_chart(
        "eigenvalues",
        f"Eigenvalues of {code}",
        traces,
        {
            "xaxis": {
                "title": {"text": "Principal axis"},
                "tick0": 1,
                "dtick": 1 + max(row[1] for row in rows) // 12,
            },
            "yaxis": {"title": {"text": "Share of the references’ variance (%)"}, "rangemode": "tozero"},
            "shapes": [THRESHOLD_LINE | {"x0": cut, "x1": cut, "yref": "paper", "y0": 0, "y1": 1}],
            "showlegend": True,
        },
        columns=["space", "axis", "eigenvalue", "share"],
        rows=rows,
        caption=f"The subspaces keep the axes left of the dashed line: L = {dimensions}. "
        "References span one axis fewer than their number.",
    )


def _error_axis(title: str, errors: Floats) -> Plotly:
    """Logarithmic, unless an error is 0, as every error1 is with a single reference."""
    axis: Plotly = {"title": {"text": title}}
    errors = errors[np.isfinite(errors)]
    if not len(errors) or errors.min() <= 0:
        return axis
    low, high = np.log10([errors.min(), errors.max()])
    steps = (1, 2, 5) if high - low < 1.5 else (1, 3) if high - low < 2.5 else (1,)
    ticks = [step * 10.0**power for power in range(int(low) - 1, int(high) + 2) for step in steps]
    margin = max(0.1, (0.9 - high + low) / 2)  # at least two ticks
    labels = [f"{tick:g}" for tick in ticks]
    return axis | {
        "type": "log",
        "range": [low - margin, high + margin],
        "tickvals": ticks,
        "ticktext": labels,
    }


def _average_chart(average: "AverageSignature", number: int, code: str, references: int) -> Chart:
    x, y, level = average.x, average.y, average.level
    joined = np.diff(average.pen_stroke) == 0
    weak = np.zeros_like(joined) if level is None else (level[:-1] == 0) | (level[1:] == 0)
    line = {"mode": "lines", "showlegend": False, "hoverinfo": "skip"}
    traces = [
        line
        | segments(x, y, np.flatnonzero(joined & chosen))
        | {"line": {"color": INK, "width": 1, "dash": dash}}
        for chosen, dash in ((~weak, "solid"), (weak, "dot"))
    ]
    caption = f"The mean of {references} aligned references." if references > 1 else "The only reference."
    if level is not None:
        caption += " Marks show thirds of the pressure's range; the line is dotted where it is weak."
        traces += [
            {
                "name": f"{label} pressure",
                "mode": "markers",
                "x": x[level == place].round(3),
                "y": y[level == place].round(3),
                "marker": {"symbol": symbol, "color": colour, "size": 4 + place, "line": {"width": 1}},
                "hoverinfo": "name",
            }
            for place, (label, symbol, colour) in enumerate(_PRESSURES)
        ]
    pressure = np.full(len(x), np.nan) if average.pressure is None else average.pressure
    return make_chart(
        f"average-signature-{number - 1}",
        f"Figure {number}. Average signature of {code}",
        traces,
        PAPER_AXES,
        columns=["x", "y", "pen_stroke", "pressure_share_of_peak"],
        rows=np.column_stack([x, y, average.pen_stroke, pressure]).round(4).tolist(),
        caption=caption,
        height=300,
    )
