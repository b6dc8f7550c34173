"""Turn scores into all that the pages show, so that a page only has to read it."""

from dataclasses import asdict

from sigstudy.pen.walking import natural_order
from sigstudy.results.charts import jsonable
from sigstudy.runs.artifacts import load_json, save_json
from sigstudy.runs.jobs import saving
from sigstudy.runs.models import Job
from verification.figures.eigenspaces import paper_figures
from verification.figures.rates import curve_charts, distribution_chart, series_of
from verification.figures.template_ages import ageing_charts
from verification.methods import Scores, error_rates, template_ageing
from verification.methods.catalogue import FALLBACK_THRESHOLDS, POLICIES
from verification.methods.summary import Rates
from verification.results import FORGERIES, KINDS, Evaluation, Json
from verification.steps.scoring import FAILURES


def summarise_matcher(job: Job) -> None:
    evaluation, (matcher,) = Evaluation(job.run), job.items
    artifacts = _rates(evaluation, matcher) | _ageing(evaluation, matcher)
    with saving(job):
        for name, value in artifacts.items():
            save_json(job.run, f"{name}/{matcher}", value)


def finish(job: Job) -> None:
    run, evaluation = job.run, Evaluation(job.run)
    not_enrolled = load_json(run, "not planned")
    for name in run.artifacts.filter(name__startswith=FAILURES).values_list("name", flat=True):
        not_enrolled |= load_json(run, name)
    enrolled = sorted(evaluation.subject_ids.keys() - not_enrolled.keys(), key=natural_order)
    run.summary = {
        "enrolled": len(enrolled),
        "not_enrolled": len(not_enrolled),
        "rates": {matcher: load_json(run, f"headline/{matcher}") for matcher in evaluation.matchers},
    }
    curves = curve_charts([series_of(evaluation, m) for m in evaluation.matchers], evaluation.protocol)
    figures = paper_figures(evaluation, enrolled[:2])
    with saving(job):
        run.save(update_fields=["summary"])
        save_json(
            run,
            "not enrolled",
            {code: not_enrolled[code] for code in sorted(not_enrolled, key=natural_order)},
        )
        save_json(run, "charts/curves", curves)
        save_json(run, "paper figures", figures)
        save_json(run, "enrolled", enrolled)
        # Left by runs that newer data overtook.
        run.study.score_sets.filter(runs=None).only("pk").delete()


def _rates(evaluation: Evaluation, matcher: str) -> Json:
    scores = Scores.combine(part.select() for part in evaluation.scores(matcher))
    rates = {
        kind: found for kind in FORGERIES if (found := error_rates(scores, KINDS[kind], evaluation.run.seed))
    }
    threshold = next((found.threshold for found in rates.values()), None)
    return {
        "headline": {kind: _headline(found) for kind, found in rates.items()},
        "curves": {kind: asdict(found.curve) for kind, found in rates.items()},
        "subjects": {kind: _subjects(found) for kind, found in rates.items()},
        "charts/distribution": [distribution_chart(scores, threshold, evaluation, matcher)] if scores else [],
    }


def _headline(rates: Rates) -> Json:
    names = ("n_genuine", "n_forged", "eer", "threshold", "interval", "per_writer_eer")
    at_fmr = [{"target": target, **point._asdict()} for target, point in rates.at_fmr.items()]
    with_forgeries = sum(subject.n_forged > 0 for subject in rates.subjects)
    return jsonable(
        {name: getattr(rates, name) for name in names} | {"at_fmr": at_fmr, "subjects": with_forgeries}
    )


def _subjects(rates: Rates) -> list[Json]:
    worst_first = sorted(rates.subjects, key=lambda s: (-s.fnmr - (s.fmr or 0), natural_order(s.subject)))
    return [asdict(subject) for subject in worst_first]


def _ageing(evaluation: Evaluation, matcher: str) -> Json:
    scores = Scores.combine(part.select(policy) for part in evaluation.scores(matcher) for policy in POLICIES)
    found = template_ageing(scores, FALLBACK_THRESHOLDS[matcher], evaluation.run.seed)
    if found is None:
        return {"ageing": None, "charts/ageing": []}
    ageing = {
        "kind": found.kind and found.kind.name.lower(),
        "threshold": found.threshold,
        "frozen_at": found.frozen_at,
        "steps": [asdict(step) for step in found.steps],
        "subjects": [asdict(subject) | {"change": subject.change} for subject in found.subjects],
    }
    return {"ageing": ageing, "charts/ageing": ageing_charts(found, evaluation, matcher)}
