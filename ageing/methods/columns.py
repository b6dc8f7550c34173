"""Which columns of a table of measures are variables. Pages import this module, so it stays light."""

from ageing.methods.parameters import PARAMETERS

# What a researcher can compare by or adjust for in every study, and the words for it.
BUILT_IN = {"age": "age", "sex": "sex", "hand": "hand", "device": "device", "rate_hz": "sampling rate"}
# The other columns of a dataset, of `measure`, of a table made by hand, and of the result tables.
_OWN = """id file subject session task kind genuine number unit synthetic left_out session_order compared_as
    wave elapsed_days day order signature subject_id session_id signature_id flagged flags excluded fit
    fit_note cutoff_hz follows_tempo target_snr_db extractor_version visit years first_age
    position signatures baseline_visit own subjects sessions recordings years_followed"""
RESERVED = frozenset([*_OWN.split(), *BUILT_IN, *PARAMETERS])


def variable_column(name: str) -> str:
    return f"{name}_variable" if name in RESERVED else name
