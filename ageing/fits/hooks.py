"""Where fits plug into the shared pages and the export."""

from importlib import import_module

from sigstudy.extensions import EXPORTERS, SIGNATURE_PANELS, TABS, WARM_UPS, Tab
from sigstudy.studies.roles import Right


def register() -> None:
    TABS.append(Tab("Ageing", "Fits", "ageing:fits", Right.ANALYSE))
    TABS.append(Tab("Manage", "Fit settings", "ageing:fit-settings", Right.MANAGE))
    SIGNATURE_PANELS.append("ageing.fits.inspector.signature_panel")
    EXPORTERS.append("ageing.fits.exports.export_fits")
    WARM_UPS.append("ageing.fits.hooks.load_inspector")


def load_inspector() -> None:
    import_module("ageing.fits.figures")  # and with it SciPy, which would hold up the first signature page
