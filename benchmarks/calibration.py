"""How often the ageing analysis finds something where nothing ages, and how often its intervals hold.

    python benchmarks/calibration.py [--studies 500] [--seed 0]

The simulated studies are awkward on purpose: parameters are skewed and correlated, angles lie across the
circle's cut, writers differ in steadiness and have slopes of their own that average to zero, and sessions are
irregular, unequal in size, missed and abandoned. Slopes of their own make the spread between subjects truly
grow, so that test counts only in the designs without them. A second table gives how often a planted growth
of each spread is found.
"""

import argparse
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ageing.methods.statistics.analysis import analyse
from ageing.methods.statistics.angles import ANGLES, KEYS, wrap
from ageing.methods.statistics.variability import BETWEEN, WITHIN

SKEWED = [key for key in KEYS[1::2] if key not in ANGLES]
# Standard deviations, with that between subjects as 1.
SLOPE_PER_YEAR, SESSION_NOISE, SIGNATURE_NOISE = 0.2, 0.3, 0.5


@dataclass(frozen=True)
class Design:
    followed: int
    months: tuple[float, ...]
    young: int = 0
    old: int = 0
    signatures: tuple[int, int] = (3, 15)
    missed: float = 0.1
    dropout: float = 0.05
    slope_spread: float = SLOPE_PER_YEAR
    noise_growth: float = 0  # of that between signatures, as a share of it per year
    each_session: tuple[int, ...] = ()  # its number of signatures, in place of `signatures`


DESIGNS = {
    "the paper's: 29 followed, 28 young, 23 old": Design(29, (0, 2, 4, 6, 12, 15), 28, 23),
    "two sessions, 40 subjects": Design(40, (0, 0.7)),
    "small: 8 followed, 6 young, 6 old": Design(8, (0, 6, 12), 6, 6),
    "lopsided: 15 followed, 50 young, 6 old": Design(15, (0, 3, 12, 24), 50, 6),
    "the paper's, no own slopes, 4 then 15 signatures": Design(
        29, (0, 2, 4, 6, 12, 15), 28, 23, slope_spread=0, each_session=(4, 4, 4, 4, 15, 15)
    ),
    "no own slopes, 40 followed, half drop out": Design(40, (0, 1, 3, 12, 24), dropout=0.13, slope_spread=0),
}
COMPARED_DESIGNS = {
    "80 seen once": Design(80, (0,)),
    "60 at four sessions": Design(60, (0, 6, 12, 24)),
    "60 at four sessions, no own slopes": Design(60, (0, 6, 12, 24), slope_spread=0),
    "30 at two sessions, no own slopes": Design(30, (0, 12), slope_spread=0),
}
COMPARING = ("comparisons", "rate_comparisons", "within_comparisons")


def null_study(design: Design, rng: np.random.Generator) -> pd.DataFrame:
    """Per-signature summaries whose population means depend on neither time, age nor order of signing."""
    ages = np.concatenate(
        [
            rng.uniform(23, 55, design.followed),
            rng.uniform(18, 22, design.young),
            rng.uniform(59, 73, design.old),
        ]
    )
    gaps = np.diff(design.months) * 30.4 * rng.uniform(0.6, 1.4, (len(ages), len(design.months) - 1))
    days = np.column_stack([np.zeros(len(ages)), gaps.cumsum(axis=1).round()])
    came = (rng.random(days.shape) > design.missed) & (rng.random(days.shape) > design.dropout).cumprod(
        axis=1
    )
    came[design.followed :] = np.arange(len(design.months)) == 0
    subject, session = np.nonzero(came)
    day = days[subject, session]
    counts = rng.integers(*design.signatures, len(day), endpoint=True)
    visit = np.repeat(
        np.arange(len(day)), np.take(design.each_session, session) if design.each_session else counts
    )

    loading = np.linspace(0.95, 0.2, len(KEYS)) * (-1) ** np.arange(len(KEYS))

    def correlated(rows: int) -> np.ndarray:
        return loading * rng.normal(size=(rows, 1)) + np.sqrt(1 - loading**2) * rng.normal(
            size=(rows, len(KEYS))
        )

    steadiness = rng.lognormal(-0.09, 0.3, (len(ages), 1))[subject[visit]]
    signature_noise = SIGNATURE_NOISE * (1 + design.noise_growth * day[visit, None] / 365.25)
    noise = steadiness * (
        SESSION_NOISE * correlated(len(day))[visit] + signature_noise * correlated(len(visit))
    )
    values = pd.DataFrame(correlated(len(ages))[subject[visit]] + noise, columns=KEYS)
    values[SKEWED] = np.exp(0.6 * values[SKEWED]) / 0.6
    # Added after the skew, which would otherwise turn slopes that average to zero into a true mean change.
    values += design.slope_spread * correlated(len(ages))[subject[visit]] * day[visit, None] / 365.25
    values[ANGLES] = wrap(np.pi + values[ANGLES])
    # Without a stroke width, the tests are the plain ones; findings.py calibrates the allowance for leaks.
    return values.drop(columns="stroke_width").assign(
        subject=subject[visit].astype(str),
        session=(session[visit] + 1).astype(str),
        day=day[visit],
        age=ages[subject[visit]] + day[visit] / 365.25,
    )


def calibrate(design: Design, studies: int, seed: int) -> dict[str, float]:
    """The share of studies with any finding, and of each kind's 95% intervals that cover the truth."""
    rng = np.random.default_rng(seed)
    true_icc = 1 / (1 + SIGNATURE_NOISE**2 / (1 + SESSION_NOISE**2))
    outcomes = defaultdict(list)
    for _ in range(studies):
        analysis = analyse(null_study(design, rng))
        tests = analysis.tests
        if design.slope_spread:
            tests["variability"] = tests["variability"][tests["variability"].spread != BETWEEN]
        outcomes["some finding"].append(any(table.finding.any() for table in tests.values()))
        outcomes["in variability"].append(tests["variability"].finding.any())
        for name, table in tests.items():
            if name != "age_estimation" and len(
                table
            ):  # Its truth is not zero: fitting noise does worse than a guess.
                outcomes[name] += _covers(table, 0)
        single = analysis.tables["reliability"].query("between == 'signatures'")
        outcomes["icc"] += _covers(single[~single.parameter.isin(SKEWED + ANGLES)], true_icc)
    return {name: float(np.mean(values)) for name, values in outcomes.items() if values}


def with_variables(table: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """A group and a score that both go with age, and so do the measures; but not with each other."""
    subject, visit = pd.factorize(table.subject)[0], table.groupby(["subject", "session"]).ngroup().to_numpy()
    age = table.groupby(subject).age.first().to_numpy()
    decades = (age - age.mean()) / 10
    patient = rng.random(len(age)) < 1 / (1 + np.exp(0.4 - 1.2 * decades))
    score = (rng.normal(size=len(age)) - 0.8 * decades)[subject] + rng.normal(0, 0.6, visit.max() + 1)[visit]
    plain = [key for key in KEYS if key in table and key not in ANGLES]
    table[plain] += decades[subject, None]
    sex = rng.choice(["female", "male"], len(age))[subject]
    return table.assign(group=np.where(patient, "patient", "control")[subject], score=score, sex=sex)


def calibrate_comparisons(design: Design, studies: int, seed: int) -> dict[str, float]:
    """As `calibrate`, adjusted for age and sex. Only the tests of age itself have anything to find."""
    rng, outcomes = np.random.default_rng(seed), defaultdict(list)
    for study in range(studies):
        table = with_variables(null_study(design, rng), rng)
        analysis = analyse(table, compare=["group", "score"], adjust=["age", "sex"])
        tests = {name: analysis.tests[name] for name in ("drift", "slopes", *COMPARING)}
        outcomes["some finding"].append(any(each.finding.any() for each in tests.values()))
        for name, each in tests.items():
            for variable, own in each.groupby("variable") if name in COMPARING else [("", each)]:
                outcomes[f"{name} {variable}"] += _covers(own, 0)
        if not design.slope_spread:
            outcomes["people marked"] += list(analysis.tables["individual_changes"].reliable)
        if study % 10 == 0:
            unadjusted = analyse(table, compare=["group", "score"]).tables["comparisons"]
            outcomes["finding if unadjusted"].append(unadjusted.finding.any())
    return {name: float(np.mean(values)) for name, values in outcomes.items() if values}


def power(followed: int, studies: int, seed: int) -> dict[str, float]:
    """In the paper's sessions, the share of measures whose planted growth of each spread is a finding."""
    design = Design(followed, (0, 2, 4, 6, 12, 15), slope_spread=0, each_session=(4, 4, 4, 4, 15, 15))
    # Each about doubles its spread by the last session.
    planted = {BETWEEN: replace(design, slope_spread=0.8), WITHIN: replace(design, noise_growth=0.8)}
    rng, found = np.random.default_rng(seed), {}
    for spread, growing in planted.items():
        tests = pd.concat(analyse(null_study(growing, rng)).tests["variability"] for _ in range(studies))
        found[spread] = tests.finding[(tests.spread == spread) & tests.p.notna()].mean()
    return found


def _covers(table: pd.DataFrame, truth: float) -> list[bool]:
    table = table[table.ci_low.notna()]
    return list((table.ci_low <= truth) & (truth <= table.ci_high))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--studies", type=int, default=500, help="null studies of each design")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", choices=["ageing", "comparisons"], help="one of the two parts")
    arguments = parser.parse_args()
    if arguments.only != "ageing":
        shares = {
            name: calibrate_comparisons(design, arguments.studies, arguments.seed)
            for name, design in COMPARED_DESIGNS.items()
        }
        print("Null studies in which age matters: % with a finding, and % of intervals that cover")
        print((100 * pd.DataFrame(shares)).to_string(float_format="%.1f", na_rep="–"))
    if arguments.only == "comparisons":
        return
    results = {name: calibrate(design, arguments.studies, arguments.seed) for name, design in DESIGNS.items()}
    print(f"Of {arguments.studies} null studies a design: % with a finding, then % of intervals that cover")
    print((100 * pd.DataFrame(results).T).to_string(float_format="%.1f", na_rep="–"))
    found = {
        f"{n} followed": power(n, max(arguments.studies // 25, 1), arguments.seed) for n in (29, 60, 120)
    }
    print("% of measures in which a spread that doubles is found")
    print((100 * pd.DataFrame(found).T).to_string(float_format="%.0f"))


if __name__ == "__main__":
    main()
