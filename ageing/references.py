"""The sources of the report's methods, by what each is needed for."""

REFERENCES = {
    "fit": [
        "Gomez-Barrero M, Galbally J, Fierrez J, Ortega-Garcia J, Plamondon R (2013). Variations of "
        "handwritten signatures with time: a sigma-lognormal analysis. ICB 2013.",
        "Plamondon R, Djioua M (2006). A multi-level representation paradigm for handwriting stroke "
        "generation. Human Movement Science 25, 586–607.",
    ],
    "mixed_model": [
        "Laird NM, Ware JH (1982). Random-effects models for longitudinal data. Biometrics 38, 963–974."
    ],
    "welch": [
        "Welch BL (1947). The generalization of Student’s problem when several different population "
        "variances are involved. Biometrika 34, 28–35."
    ],
    "regression": [
        "Bell RM, McCaffrey DF (2002). Bias reduction in standard errors for linear regression with "
        "multi-stage samples. Survey Methodology 28, 169–181."
    ],
    "people": [
        "Jacobson NS, Truax P (1991). Clinical significance: a statistical approach to defining meaningful "
        "change in psychotherapy research. Journal of Consulting and Clinical Psychology 59, 12–19."
    ],
    "estimation": [
        "Hoerl AE, Kennard RW (1970). Ridge regression: biased estimation for nonorthogonal problems. "
        "Technometrics 12, 55–67."
    ],
    "reliability": [
        "Shrout PE, Fleiss JL (1979). Intraclass correlations: uses in assessing rater reliability. "
        "Psychological Bulletin 86, 420–428."
    ],
    "tests": [
        "Holm S (1979). A simple sequentially rejective multiple test procedure. Scandinavian Journal of "
        "Statistics 6, 65–70."
    ],
}
