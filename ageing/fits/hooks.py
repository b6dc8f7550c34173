"""Where fits plug into the shared pages and the export."""

from sigstudy.extensions import EXPORTERS, SIGNATURE_PANELS, TABS, Tab
from sigstudy.studies.roles import Right


def register() -> None:
    TABS.append(Tab("Ageing", "Fits", "ageing:fits", Right.ANALYSE))
    TABS.append(Tab("Manage", "Fit settings", "ageing:fit-settings", Right.MANAGE))
    SIGNATURE_PANELS.append("ageing.fits.inspector.signature_panel")
    EXPORTERS.append("ageing.fits.exports.export_fits")
