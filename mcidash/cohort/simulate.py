"""Simulated cohorts with a known truth. `python -m mcidash.cohort.simulate` writes the demos."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mcidash.cohort.cohort import SIMULATED_PREFIX
from mcidash.cohort.demos import DEMOS, TRUE_MARKERS
from mcidash.markers.catalog import PAPER_MARKERS, WORDS

# Table 1 of Hoang et al. (2024): share of women, then mean and SD of age, education and sessions.
_GROUPS = {
    "NL": (0.778, (79.7, 3.9), (15.4, 2.5), (92.4, 35.8)),
    "MCI": (0.658, (81.7, 5.0), (15.1, 2.5), (90.66, 38.4)),
}
# Invented typical values, there only to give the columns plausible units.
_COUNTS = {"W": 1800, "S": 150, "VP": 340, "C": 290, "T": 170, "DC": 90, "CT": 55, "CP": 25}
_TYPICAL = _COUNTS | {
    "CN": 140, "funct": 1050, "pronoun": 370, "verb": 320, "MLS": 12, "MLT": 10.5, "MLC": 6.2,
    "C/S": 1.9, "VP/T": 2.0, "C/T": 1.7, "T/S": 1.1, "ttr": 0.25, "root_ttr": 10, "maas": 0.056,
    "log_ttr": 0.81, "msttr": 0.7, "mattr": 0.7, "hdd": 0.8, "mtld": 40, "mtld_ma_wrap": 40,
    "mtld_ma_bid": 39, "response_length_mean": 24, "response_length_var": 900,
}  # fmt: skip
_BOUNDED = {"ttr", "log_ttr", "msttr", "mattr", "hdd"}


def simulate_cohort(
    *,
    unimpaired: int = 36,
    impaired: int = 38,
    conversations: float = 91.5,
    markers: int = 99,
    effect: float = 0.28,
    style: float = 0.43,
    seed: int = 0,
) -> pd.DataFrame:
    """A table of subject, diagnosis, age, sex, education and markers; by default the paper's shape.

    On a log scale, a marker is diagnosis effect + demographics + speaking style + noise. Only
    `TRUE_MARKERS` carry the effect. `effect`, and the SD of the subjects' `style`, are in units of
    the SD between one subject's conversations. `conversations` is the mean number per subject.
    """
    rng = np.random.default_rng(seed)
    people = draw_people(rng, unimpaired, impaired, conversations)
    return draw_conversations(rng, people, people.diagnosis == "MCI", markers, effect, style)


def draw_conversations(
    rng: np.random.Generator,
    people: pd.DataFrame,
    severity: pd.Series | NDArray[np.float64],
    markers: int,
    effect: float,
    style: float,
) -> pd.DataFrame:
    who = np.repeat(people.index, people.pop("rows"))
    chosen = [*TRUE_MARKERS, *(name for name in PAPER_MARKERS if name not in TRUE_MARKERS)][
        :markers
    ]
    names = [name for name in PAPER_MARKERS if name in chosen]
    names += [f"marker_{i + 1}" for i in range(len(names), markers)]
    direction = np.array([TRUE_MARKERS.get(name, 0) for name in names])
    demographics = np.column_stack(
        [
            (people.age - 80.7) / 4.6,
            (people.sex == "F") * 2.0 - 1.4,
            (people.education - 15.2) / 2.5,
        ]
    )
    factors = rng.normal(size=(8, markers))
    factors /= np.linalg.norm(factors, axis=0)

    def correlated(count: int) -> NDArray[np.float64]:
        return 0.6 * rng.normal(size=(count, 8)) @ factors + 0.8 * rng.normal(size=(count, markers))

    means = (
        effect * np.outer(severity, direction)
        + demographics @ rng.normal(scale=0.06, size=(3, markers))
        + style * correlated(len(people))
    )
    latent = means[who] + correlated(len(who))
    columns = {name: _in_units(rng, name, z) for name, z in zip(names, latent.T, strict=True)}
    return pd.concat([people.iloc[who].reset_index(drop=True), pd.DataFrame(columns)], axis=1)


def draw_people(
    rng: np.random.Generator, unimpaired: int, impaired: int, rows: float
) -> pd.DataFrame:
    """Columns: subject, diagnosis, age, sex, education and the number of rows, in random order."""
    people = pd.concat([_people(rng, "NL", unimpaired, rows), _people(rng, "MCI", impaired, rows)])
    people = people.iloc[rng.permutation(len(people))].reset_index(drop=True)
    people.insert(0, "subject", [f"{SIMULATED_PREFIX}{i + 1:03}" for i in range(len(people))])
    return people


def _people(rng: np.random.Generator, group: str, count: int, conversations: float) -> pd.DataFrame:
    women, age, education, sessions = _GROUPS[group]
    mean, sd = (value * conversations / 91.5 for value in sessions)
    return pd.DataFrame(
        {
            "diagnosis": group,
            "age": _whole_numbers(rng, count, *age, lowest=75),
            "sex": np.where(rng.permutation(count) < round(women * count), "F", "M"),
            "education": _whole_numbers(rng, count, *education, lowest=12),
            "rows": _whole_numbers(rng, count, mean, sd, lowest=1),
        }
    )


def _whole_numbers(
    rng: np.random.Generator, count: int, mean: float, sd: float, lowest: int
) -> NDArray[np.int64]:
    """Right-skewed whole numbers with this mean and very nearly this SD."""
    values = rng.gamma(6, size=count)
    for _ in range(20):
        values = np.maximum(mean + sd * (values - values.mean()) / values.std(ddof=1), lowest)
    # Rounding the running total keeps the sum.
    return np.diff(np.floor(values.cumsum() + 0.5), prepend=0).astype(np.int64)


def _in_units(rng: np.random.Generator, name: str, z: NDArray[np.float64]) -> NDArray[np.generic]:
    is_word = name in PAPER_MARKERS and PAPER_MARKERS[name].family == WORDS
    typical = _TYPICAL.get(name) or (rng.uniform(15, 120) if is_word else rng.uniform(0.1, 0.6))
    values = typical * np.exp((0.03 if name in _BOUNDED else 0.2) * z)
    if is_word or name in (*_COUNTS, "CN"):
        return values.round().astype(np.int64)
    return values.round(3 - int(np.floor(np.log10(typical))))


if __name__ == "__main__":
    from mcidash.cohort.simulate_imaging import simulate_modalities

    for demo in DEMOS:
        recipe = demo.recipe
        tables = simulate_modalities(**recipe) if demo.auxiliary else [simulate_cohort(**recipe)]
        for name, table in zip(filter(None, (demo.file, demo.auxiliary)), tables, strict=True):
            table.to_csv(demo.path.with_name(name), index=False, lineterminator="\n")
