"""All that the pages show of an analysis, worked out once by a worker and stored by name."""

from ageing.dashboards.pages.ages import ages_page, groups_page
from ageing.dashboards.pages.drift import drift_page, trajectory_pages
from ageing.dashboards.pages.panels import Page
from ageing.dashboards.pages.validity import validity_page
from ageing.dashboards.results import Results
from sigstudy.results.charts import jsonable


def build_pages(results: Results) -> dict[str, Page]:
    return {
        "about": _about(results),
        "drift": drift_page(results),
        "groups": groups_page(results),
        "ages": ages_page(results),
        "validity": validity_page(results),
        **trajectory_pages(results),
    }


def _about(results: Results) -> Page:
    analysis = results.analysis
    signatures, visits = analysis.signatures, analysis.visits
    bad = signatures[(signatures.fit != "good") & (signatures.left_out != "filter")]
    # Fits that go wrong more often late or in the old would bias a result by being left out.
    bad_fits_by = [f"session {wave} ({n})" for wave, n in bad.groupby("wave", observed=True).size().items()]
    group_of = analysis.grouped_subjects.set_index("subject").group
    bad_fits_by += [
        f"ages {group} ({n})" for group, n in bad.groupby(bad.subject.map(group_of)).size().items()
    ]
    return jsonable(
        {
            "baseline": analysis.baseline,
            "sessions": analysis.waves,
            "devices": sorted(set(signatures.device) - {""}),
            "subjects": visits.subject.nunique(),
            "youngest": visits.age.min() // 1,
            "oldest": visits.age.max() // 1,
            "other_sizes": results.sizes_in_other_units,
            "poor_fits": (bad.fit == "poor").sum(),
            "failed_fits": (bad.fit == "failed").sum(),
            "bad_fits_by": bad_fits_by,
        }
    )
