from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser

from ageing.methods import FitSettings


class Command(BaseCommand):
    help = "Fit the sigma-lognormal model to signature files, and write signatures.csv and strokes.csv."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        default = FitSettings()
        parser.add_argument("path", type=Path, help="a file, folder or zip")
        parser.add_argument("--out", type=Path, required=True, help="the folder to write to")
        parser.add_argument(
            "--cutoff",
            type=float,
            default=default.cutoff_hz,
            help="of the filter, in Hz (default %(default)g)",
        )
        parser.add_argument(
            "--target-snr", type=float, default=default.target_snr_db, help="in dB (default %(default)g)"
        )
        parser.add_argument("--rate", type=float, metavar="HZ", help="of files that have no clock")

    def handle(self, *args: Any, path: Path, out: Path, **options: Any) -> None:
        from ageing.fits.standalone import fit_files
        from sigstudy.pen.collection import read_collection
        from sigstudy.pen.options import ReadOptions
        from sigstudy.pen.samples import RATES_HZ

        if not path.exists():
            raise CommandError(f"{path} does not exist.")
        if (rate := options["rate"]) is not None and not RATES_HZ[0] <= rate <= RATES_HZ[1]:
            raise CommandError("--rate must be between {:g} and {:g} Hz.".format(*RATES_HZ))
        try:
            entries = read_collection(path, ReadOptions(rate_hz=rate))
            chosen = FitSettings(options["cutoff"], options["target_snr"])
            counts = fit_files(entries, Path(out), chosen, max(settings.WORKERS, 1), self.stderr.write)
        except (ValueError, OSError) as error:
            raise CommandError(error) from error
        if counts.total() == counts["unreadable"]:
            raise CommandError(f"{path} holds no signature that can be read.")
        found = ", ".join(f"{count:,} {quality}" for quality, count in counts.most_common())
        self.stdout.write(f"Fits: {found}. Wrote signatures.csv, strokes.csv and codebook.csv to {out}")
