"""The charts that pages show of an evaluation. They are drawn from its tables and scores, and then cached."""

from sigstudy.results.cache import cached
from sigstudy.results.charts import Chart
from verification.drift import drift_of
from verification.figures.eigenspaces import PaperFigures, paper_figures
from verification.figures.rates import curve_charts, distribution_chart, series_of
from verification.figures.reviewing import tippett_charts
from verification.figures.template_ages import ageing_charts
from verification.kernels import KERNELS
from verification.methods import Scores
from verification.methods.installed import label_of
from verification.results import Evaluation


def curves(evaluation: Evaluation) -> list[Chart]:
    def draw() -> list[Chart]:
        return curve_charts(
            [series_of(evaluation, each) for each in evaluation.matchers], evaluation.protocol
        )

    return cached(evaluation.run, "curves", draw)


def distribution(evaluation: Evaluation, matcher: str) -> list[Chart]:
    def draw() -> list[Chart]:
        scores = Scores.combine(evaluation.trials(matcher))
        threshold = next((rates["threshold"] for rates in evaluation.headline(matcher).values()), None)
        return (
            [distribution_chart(scores, threshold, evaluation, matcher)]
            if len(scores) > scores.missing
            else []
        )

    return cached(evaluation.run, f"distribution/{matcher}", draw)


def tippett(evaluation: Evaluation, matcher: str) -> list[Chart]:
    basis = f"{label_of(matcher)}, {evaluation.protocol}."
    return tippett_charts(evaluation.rows("tippett", matcher), basis)


def template_ages(evaluation: Evaluation, matcher: str) -> list[Chart]:
    def draw() -> list[Chart]:
        ageing = evaluation.ageing(matcher)
        return ageing_charts(ageing, evaluation, matcher) if ageing else []

    return cached(evaluation.run, f"template ages/{matcher}", draw)


def eigenspaces(evaluation: Evaluation, codes: list[str] | None = None) -> PaperFigures:
    """Of these subjects, or else the first two. Only those two are cached; others take a few alignments."""
    usual = evaluation.enrolled[:2]

    def draw() -> PaperFigures:
        with KERNELS:
            return paper_figures(evaluation, codes or usual)

    return cached(evaluation.run, "eigenspaces", draw) if codes in (None, usual) else draw()


def draw_pages(evaluation: Evaluation) -> None:
    curves(evaluation)
    eigenspaces(evaluation)
    for matcher in evaluation.matchers:
        distribution(evaluation, matcher)
        if template_ages(evaluation, matcher):
            drift_of(evaluation, matcher)
