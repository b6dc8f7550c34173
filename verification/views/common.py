"""Finding what a request asks for, and the context that several pages share."""

from typing import TYPE_CHECKING, Any

from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from sigstudy.studies.access import Access
from verification.figures import explanation as figures
from verification.results import Evaluation
from verification.runs import EVALUATION

if TYPE_CHECKING:
    from verification.methods.explanation import Explanation


def find_evaluation(access: Access, run_id: int) -> Evaluation:
    return Evaluation(get_object_or_404(access.study.runs, pk=run_id, kind=EVALUATION))


def run_context(request: HttpRequest, evaluation: Evaluation | None) -> dict[str, Any]:
    """`evaluation` and the chosen `matcher` are only there if it has results; `run` tells why not."""
    if evaluation is None or not evaluation.run.has_results:
        return {"run": evaluation and evaluation.run}
    asked = request.GET.get("matcher", "")
    matcher = asked if asked in evaluation.matchers else evaluation.matchers[0]
    return {
        "run": evaluation.run,
        "evaluation": evaluation,
        "matcher": matcher,
        "described": evaluation.described(matcher),
    }


def explanation_context(explanation: "Explanation", access: Access) -> dict[str, Any]:
    context: dict[str, Any] = {
        "score": explanation.score,
        "components": figures.components_chart(explanation),
    }
    if access.sees_ink:
        context |= {
            "overlay": figures.overlay_chart(explanation),
            "deviations": figures.deviation_charts(explanation),
            "details": figures.alignment_charts(explanation) + figures.profile_charts(explanation),
        }
    return context
