"""The fit settings as a command's options."""

from argparse import ArgumentParser
from collections.abc import Mapping
from typing import Any

from ageing.methods import FitSettings


def add_fit_arguments(parser: ArgumentParser) -> None:
    add, default = parser.add_argument, FitSettings()
    add("--cutoff", type=float, help="of the filter, in Hz (default: it follows each recording's tempo)")
    add("--target-snr", type=float, default=default.target_snr_db, help="in dB (default %(default)g)")


def fit_settings_from(options: Mapping[str, Any]) -> FitSettings:
    return FitSettings(options["cutoff"], options["target_snr"])
