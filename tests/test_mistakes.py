"""Mistakes that would give a wrong finding are stopped, unless the user overrules the check."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mcidash.api import Harmonizer, InputError
from mcidash.cohort.stamp import Stamp, bears, stamped
from samples import COVARIATES, FLAGS, cohort_of, markers_of, run, small_table

TABLE = small_table()
ILL, WHO = (TABLE.diagnosis == "MCI").to_numpy(), pd.factorize(TABLE.subject)[0]
RNG = np.random.default_rng(0)
NOISE = RNG.normal(size=len(TABLE))
HARMONIZE = ["harmonize", "table.csv", *FLAGS, "--covariates", "age,sex,education"]


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("x", ILL * 1, "without a single error"),
        ("x", (ILL ^ (WHO == 0)) * 1, "all but a copy"),
        ("x", np.where(ILL, 1 + 2 * (WHO % 2), 2), "all but a copy"),
        ("x", np.where(ILL, 3 + np.abs(NOISE), 0), "without a single error"),
        ("x", np.where(ILL, NOISE, np.nan), "one diagnosis only"),
        ("MMSE", np.where(ILL & (WHO[ILL][0] != WHO), 22, 28) + TABLE.index % 5, "clinical score"),
        ("test_date", np.where(ILL, 20190100, 20220100) + TABLE.index % 8, "single error"),
        ("x", TABLE.index[::-1], "row number"),
        ("x", TABLE.index * 10, "row number"),
        ("x", RNG.permutation(len(TABLE) + 20)[: len(TABLE)], "row number"),
        ("x", RNG.permutation(28)[WHO] + 1000, "subject id"),
        ("hospital_id", RNG.choice(10**6, 28, replace=False)[WHO], "subject id"),
    ],
)
def test_a_telling_column_is_set_aside_unless_kept(name, values, reason):
    table = TABLE.assign(**{name: values})
    cohort = cohort_of(table)
    assert list(cohort.markers) == list(markers_of(TABLE))
    assert any(f'Set aside "{name}"' in note and reason in note for note in cohort.notes)
    kept = cohort_of(table, keep=name)
    assert name in kept.markers
    assert any("by choice" in note and reason in note for note in kept.notes)


def test_merely_strong_markers_stay():
    strong = {
        **dict.fromkeys(["apart", "open_class_ratio", "task_duration"], 20 * ILL + NOISE),
        "counts": RNG.poisson(2 + 60 * ILL),
        "rating": 1 + 3 * ILL + TABLE.index % 3,
        "events": (ILL & (NOISE > 0)) * 1,
        "amyloid": (ILL ^ (WHO % 9 == 0)) * 1,
        "volume": (1_500_000 - 150_000 * ILL + 80_000 * RNG.normal(size=28)[WHO]).round(),
        "MoCA": (26 - 2 * ILL + 2 * NOISE).round(),
    }
    assert set(strong) <= set(cohort_of(TABLE.assign(**strong)).markers)


def test_a_copy_of_a_diagnosis_that_changes_is_set_aside():
    ill = ILL | ((WHO % 4 == 0) & (TABLE.index % 8 > 3))
    table = TABLE.assign(diagnosis=np.where(ill, "MCI", "NL"), stage=ill * 1)
    assert "stage" not in cohort_of(table, if_changed="ever").markers


@pytest.mark.parametrize(("role", "errors"), [("covariates", 1), ("site", 0)])
def test_a_copy_of_the_diagnosis_is_no_covariate_or_site(role, errors):
    table = TABLE.assign(ward=np.where(ILL ^ (errors > WHO), "memory", "volunteers"))
    with pytest.raises(InputError, match=r'"ward" tells the diagnosis.*--allow covariate'):
        cohort_of(table, **{role: "ward"})
    assert "ward" in cohort_of(table, **{role: "ward"}, allow="covariate").attributes


@pytest.mark.parametrize(
    ("column", "well", "ill"),
    [
        ("dx", "control", "MCI"),
        ("dx", "Healthy controls", "Lewy"),
        ("dx", "non-AD", "AD"),
        ("dx", "other", "ProbableAD"),
        ("dx", "MCI", "Dementia"),
        ("dx", "Normal", "Impaired not MCI"),
        ("dx", "No cognitive impairment", "non-amnestic MCI"),
        ("dx", "non-converter", "converter"),
        ("NORMCOG", 1, 0),
        ("is_impaired", "no", "yes"),
    ],
)
def test_the_healthier_class_is_not_taken_as_impaired_unless_allowed(column, well, ill):
    table = TABLE.assign(**{column: np.where(ILL, ill, well)})
    assert cohort_of(table, label=column, positive=ill).label.tolist() == ILL.tolist()
    with pytest.raises(InputError, match="wrong way round"):
        cohort_of(table, label=column, positive=well)
    allowed = cohort_of(table, label=column, positive=well, allow="reversed")
    assert allowed.label.tolist() == (~ILL).tolist()


def test_a_subject_entered_twice_counts_once(cohort):
    again = TABLE[WHO < 3].assign(subject=lambda t: "simulated-9" + t.subject.str[-2:])
    table = pd.concat([TABLE, again])
    found = cohort_of(table)
    assert found.fingerprint == cohort.fingerprint
    assert "Left out 24 identical rows" in " ".join(found.notes)
    assert len(cohort_of(table, allow="copies").label) == len(table)
    torn = pd.concat([TABLE, again.assign(diagnosis=np.where(ILL[WHO < 3], "NL", "MCI"))])
    assert cohort_of(torn).label.index.tolist() == TABLE.index[WHO >= 3].tolist()


def test_a_row_pasted_into_another_subject_leaves_both():
    table, names = TABLE.copy(), list(markers_of(TABLE))
    table.loc[0, "mtld"] = np.nan
    table.loc[100, names] = table.loc[0, names]
    table.loc[2, names] = table.loc[1, names]  # within one subject, the first stays
    assert TABLE.index.difference(cohort_of(table).label.index).tolist() == [0, 2, 100]


def lexical(types, tokens):
    ratios = {"ttr": types / tokens, "root": types / tokens**0.5, "brunet": tokens**types**-0.165}
    return pd.DataFrame({"types": types, "tokens": tokens, "rank": types.rank(), **ratios})


@pytest.mark.parametrize(
    "coarse",
    [
        lambda x: (x > x.median()) * 1,
        lambda x: x.iloc[:, :2] // 20,
        lambda x: x.where(NOISE[:, None] * np.ones(8) > -1),
        lambda x: x.where(NOISE[:, None] * np.ones(8) > -1, 0),
        lambda x: lexical(x.mtld.round(), (x.mtld * 2 + 3 * NOISE).round()),
        lambda x: (x.groupby(WHO).transform("rank") > 6) + RNG.integers(9, 60, (28, 8))[WHO],
    ],
    ids=["yes or no", "two whole numbers", "blank rows", "silence", "ratios", "steady scores"],
)
def test_rows_that_agree_by_chance_stay(coarse):
    x = coarse(markers_of(TABLE))
    assert x.duplicated().any()
    table = TABLE.drop(columns=list(markers_of(TABLE))).join(x)
    assert len(cohort_of(table).label) == len(TABLE)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TABLE.to_csv("table.csv", index=False)


def as_excel_shows(value):
    """The General format, in which Excel saves a CSV file, has room for 11 characters."""
    return f"{value:.10f}"[: 11 + (value < 0)]


@pytest.mark.usefixtures("folder")
@pytest.mark.parametrize("harmonizer", ["gls", "mixed"])
def test_a_table_harmonized_on_everyone_is_known_again(harmonizer, capsys):
    assert run(*HARMONIZE, "--harmonizer", harmonizer, "--out", "out.csv") == 0
    assert run("evaluate", "out.csv", *FLAGS, "--out", "results") == 2
    assert "--allow harmonized" in capsys.readouterr().err
    back = pd.read_csv("out.csv")
    x = markers_of(back)
    back.to_excel("out.xlsx", index=False)
    back.assign(**x.map(as_excel_shows)).to_csv("excel.csv", index=False, sep=";")
    part = TABLE.assign(renamed=x.mtld).sample(frac=0.3, random_state=0)
    for table in ("out.xlsx", "excel.csv", part):
        with pytest.raises(InputError, match="harmonized by mcidash on all"):
            cohort_of(table)
    assert "Allowed by choice" in " ".join(cohort_of(back, allow="harmonized").notes)


@pytest.mark.usefixtures("folder")
def test_new_subjects_harmonized_by_a_fit_to_others_can_be_evaluated():
    small_table(seed=3).to_csv("new.csv", index=False)  # other people under the same ids
    command = [*HARMONIZE, "--harmonizer", "gls", "--out", "out.csv", "--apply"]
    assert run(*command, "new.csv") == 0
    assert len(cohort_of("out.csv").label) == len(TABLE)
    assert run(*command, "table.csv") == 0
    with pytest.raises(InputError, match="harmonized by mcidash"):
        cohort_of("out.csv")


def test_the_stamp_is_slight_and_is_not_seen_by_chance():
    x = Harmonizer("gls").fit_transform(markers_of(TABLE), covariates=TABLE[COVARIATES]).to_numpy()
    x = np.column_stack([x, x * 1e-20, x * 1e12, 1e6 + NOISE, np.where(ILL, np.nan, 0)])
    marked = stamped(x, Stamp.FITTED)
    np.testing.assert_allclose(marked, x, rtol=5e-7)
    assert np.array_equal(marked[:, -2], x[:, -2])
    assert all(bears(marked[:, [i]], Stamp.FITTED) for i in range(24))
    assert not bears(marked, Stamp.NEW)
    counts = RNG.integers(1, 300, (2, 60, 2000))
    for raw in (x, counts[0] * 1.0, counts[0] / counts[1], (counts[0] / 7).round(2)):
        assert not bears(raw, Stamp.FITTED)
    # Tables that are out in the world bear exactly this stamp.
    fixed = stamped(np.array([[1.0], [np.pi], [-2e5 / 3]]), Stamp.FITTED)
    assert fixed.ravel().tolist() == [1.0000004, 3.1415929, -66666.665]


@pytest.mark.usefixtures("folder")
def test_harmonize_replaces_only_a_harmonized_table_unasked():
    command = [*HARMONIZE, "--harmonizer", "gls", "--out", "mine.csv"]
    small_table(seed=3).to_csv("mine.csv", index=False)
    mine = Path("mine.csv").read_bytes()
    assert (run(*command), Path("mine.csv").read_bytes()) == (2, mine)
    assert run(*command, "--overwrite") == run(*command) == 0
    assert Path("mine.csv").read_bytes() != mine


@pytest.mark.usefixtures("folder")
@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["evaluate", "out/run/table.csv", "--out", "out"], "holds an input"),
        (["crossmodal", "table.csv", "out", "--out", "out/new"], "lies within the input"),
        (["fit", "table.csv", "--auxiliary", "out", "--out", "out/m"], "lies within the input"),
        (["fit", "table.csv", "--out", "out"], "is a folder"),
        (["harmonize", "table.csv", "--harmonizer", "none", "--out", "link.csv"], "is an input"),
    ],
)
def test_no_command_writes_over_or_into_its_input_even_if_asked(words, cause, capsys):
    Path("out/run").mkdir(parents=True)
    TABLE.to_csv("out/run/table.csv", index=False)
    Path("link.csv").hardlink_to("table.csv")
    before = sorted(Path().rglob("*"))
    assert run(*words, *FLAGS, "--overwrite") == 2
    assert cause in capsys.readouterr().err
    assert sorted(Path().rglob("*")) == before
