import socket
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from mcidash import api
from mcidash.api import Harmonizer, evaluate
from mcidash.cli.shared import progress_bars
from samples import COVARIATES, FLAGS, markers_of, modalities_of, run, two_tables, with_sites

ROLES = [*FLAGS, "--covariates", "age, sex,education"]
EVALUATE = ["evaluate", "table.csv", *ROLES, "--splits", "3", "--out", "out"]
HARMONIZE = ["harmonize", "table.csv", *ROLES, "--harmonizer", "gls", "--out", "out.csv"]


@pytest.fixture
def mcidash(table, tmp_path, monkeypatch, capsys):
    """Runs the command in a folder that holds table.csv; gives its status and standard error."""
    monkeypatch.chdir(tmp_path)
    table.to_csv("table.csv", index=False)

    def call(*arguments):
        return run(*arguments), capsys.readouterr().err

    return call


def test_evaluate_writes_what_python_gives(mcidash, cohort, monkeypatch):
    monkeypatch.setattr("mcidash.store.output._ROWS_AT_ONCE", 50)
    methods = ["--harmonizer", "none", "--harmonizer", "gls", "--classifier", "mlp"]
    status, errors = mcidash(*EVALUATE, *methods, "--seed", "4", "--option", "mlp.epochs=5")
    assert status == 0
    assert "Simulated data" in errors
    assert "3/3" in errors
    options = {"mlp": {"epochs": 5}}
    result = evaluate(cohort, ["none", "gls"], ["mlp"], splits=3, seed=4, options=options)
    pd.testing.assert_frame_equal(pd.read_csv("out/predictions.csv"), result.predictions)
    metrics = pd.read_csv("out/metrics.csv")
    pd.testing.assert_frame_equal(metrics, result.metrics())
    assert list(metrics) == ["pipeline", "level", "metric", "mean", "sd", "low", "high"]
    assert set(metrics.pipeline) == {"none+mlp", "gls+mlp"}
    assert set(metrics.level) == {"row", "subject"}


def test_inspect_adds_the_other_tables_to_a_finished_run(mcidash, table):
    assert mcidash(*EVALUATE)[0] == mcidash(*EVALUATE, "--inspect")[0] == 0
    assert set(pd.read_csv("out/subgroups.csv").covariate) == set(COVARIATES)
    assert set(pd.read_csv("out/importance.csv").marker) == set(markers_of(table))
    assert set(pd.read_csv("out/identification.csv").subjects) == {"seen", "unseen"}
    assert len(pd.read_csv("out/tsne.csv")) == len(table)


def test_the_statistics_are_those_that_python_gives(mcidash, cohort):
    methods = ["--preset", "recommended", "--harmonizer", "mixed"]
    assert (
        mcidash(*EVALUATE, *methods, "--inspect", "--learning-curve", "--permutations", "19")[0]
        == 0
    )
    result = evaluate(cohort, "mixed", presets="recommended", splits=3)
    for name, expected in {
        "comparisons": result.compare(),
        "chance": api.permutation_test(result, permutations=19),
        "learning": api.learning_curve(result).sort_values(
            "pipeline", ascending=False, kind="stable"
        ),
        "scorecard": api.scorecard(result).replace("", np.nan),
        "calibration": result.decisions("recommended").calibration(),
    }.items():
        found = pd.read_csv(f"out/{name}.csv")[list(expected)].head(len(expected))
        pd.testing.assert_frame_equal(found, expected.reset_index(drop=True), check_dtype=False)


def test_harmonize_cross_fits_mixed_and_passes_on_subjects_with_no_diagnosis(mcidash, table):
    known = table.subject < "simulated-025"
    table.assign(diagnosis=table.diagnosis.where(known)).to_csv("table.csv", index=False)
    status, errors = mcidash(*HARMONIZE, "--harmonizer", "mixed")
    assert status == 0
    assert "must not be used to test" in errors
    x, who, mixed = markers_of(table), table.subject, Harmonizer("mixed")
    fitted = mixed.fit_transform(x[known], table.diagnosis[known], subjects=who[known])
    expected = pd.concat([fitted, mixed.transform(x[~known], subjects=who[~known])])
    np.testing.assert_allclose(markers_of(pd.read_csv("out.csv")), expected, rtol=1e-6)


def test_harmonize_says_which_rows_are_of_an_unseen_site(mcidash, table):
    table = with_sites(table)
    new = table.assign(site=table.site.str.upper().replace("WEST", "east"))
    table.to_csv("table.csv", index=False)
    new.drop(columns="diagnosis").to_csv("new.csv", index=False)
    status, errors = mcidash(
        *HARMONIZE, "--harmonizer", "combat", "--site", "site", "--apply", "new.csv"
    )
    assert status == 0
    assert f"{(new.site == 'east').sum()} row(s) are left as they are" in errors
    same = np.isclose(markers_of(pd.read_csv("out.csv")), markers_of(new), rtol=1e-12).all(axis=1)
    assert same.tolist() == (new.site == "east").tolist()


def test_other_results_are_replaced_only_when_asked(mcidash, tmp_path):
    mcidash(*EVALUATE)
    (tmp_path / "out/mine.txt").write_text("mine")
    first = (tmp_path / "out/metrics.csv").read_text()
    status, errors = mcidash(*EVALUATE, "--seed", "1")
    assert (status, (tmp_path / "out/metrics.csv").read_text()) == (2, first)
    assert "--overwrite" in errors
    assert mcidash(*EVALUATE, "--seed", "1", "--overwrite")[0] == 0
    assert (tmp_path / "out/metrics.csv").read_text() != first
    assert (tmp_path / "out/mine.txt").read_text() == "mine"


def test_labels_can_come_from_a_table_of_subjects(mcidash, table, cohort):
    table.drop(columns=["diagnosis", *COVARIATES]).to_csv("table.csv", index=False)
    people = table[["subject", "diagnosis", *COVARIATES]].drop_duplicates()
    people.to_excel("people.xlsx", index=False)
    assert mcidash(*EVALUATE, "--subjects", "people.xlsx")[0] == 0
    expected = evaluate(cohort, splits=3).predictions
    pd.testing.assert_frame_equal(pd.read_csv("out/predictions.csv"), expected)


def test_harmonize_keeps_rows_columns_units_and_blanks(mcidash, table):
    table.insert(1, "visit", "007")
    table.loc[2, "mtld"] = np.nan
    table.to_csv("table.csv", index=False)
    assert mcidash(*HARMONIZE, "--exclude", "visit")[0] == 0
    x = markers_of(table).drop(columns="visit")
    expected = table.assign(**Harmonizer("gls").fit_transform(x, covariates=table[COVARIATES]))
    written = pd.read_csv("out.csv", dtype={"visit": "str"})
    pd.testing.assert_frame_equal(written, expected)
    np.testing.assert_allclose(written.MLS.mean(), table.MLS.mean(), rtol=1e-6)
    assert abs(written.MLS.corr(written.age)) < 1e-5


@pytest.mark.parametrize("name", ["gls", "deep", "deep-paper:sex"])
def test_apply_fits_on_one_table_and_writes_an_unlabelled_one(mcidash, table, name):
    known, new = table[:150], table[150:].drop(columns="diagnosis").reset_index(drop=True)
    known.drop(columns=COVARIATES).to_csv("table.csv", index=False)
    known[["subject", *COVARIATES]].drop_duplicates().to_csv("people.csv", index=False)
    new["subject"] = "new " + new.subject
    new = new[new.columns[::-1]].assign(sex=new.sex.str.lower())
    new.to_csv("new.csv", index=False)
    tables = ["--subjects", "people.csv", "--apply", "new.csv"]
    assert mcidash(*HARMONIZE, *tables, "--harmonizer", name)[0] == 0
    harmonizer = Harmonizer(name)
    harmonizer.fit(
        markers_of(known), known.diagnosis, subjects=known.subject, covariates=known[COVARIATES]
    )
    expected = harmonizer.transform(markers_of(new), covariates=table[150:][COVARIATES])
    pd.testing.assert_frame_equal(pd.read_csv("out.csv"), new.assign(**expected))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["evaluate", "absent.csv", *EVALUATE[2:]], 'Cannot open "absent.csv"'),
        ([*EVALUATE, "--label", "dx"], 'no column "dx"'),
        ([*EVALUATE, "--positive", "AD"], 'no value "AD"'),
        ([*EVALUATE, "--exclude", "mtdl"], 'Did you mean "mtld"'),
        ([*EVALUATE, "--harmonizer", "magic"], 'no harmonizer "magic"'),
        ([*EVALUATE, "--option", "epochs"], "as in mlp.epochs=50"),
        ([*EVALUATE, "--permutations", "5"], "from 19 to"),
        ([*HARMONIZE, "--harmonizer", "combat"], "needs a column of sites"),
        ([*EVALUATE, "--splits", "many"], "--splits"),
        ([*EVALUATE, "--out", "table.csv"], "table.csv"),
        (["evaluate", "table.csv", *FLAGS, "--harmonizer", "gls", "--out", "o"], "one covariate"),
        ([*HARMONIZE, "--out", "out.xlsx"], "written as CSV"),
        ([*HARMONIZE, "--out", "table.csv"], "is an input"),
    ],
)
def test_bad_input_gives_status_two_and_writes_nothing(mcidash, tmp_path, arguments, cause):
    before = (tmp_path / "table.csv").read_bytes()
    status, errors = mcidash(*arguments)
    assert status == 2
    assert cause in errors
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


def test_a_port_in_use_is_named(mcidash):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        status, errors = mcidash("--port", str(port), "--no-browser")
    assert status == 2
    assert f"Port {port} is in use" in errors


def test_crossmodal_writes_what_python_gives_and_spares_other_files(mcidash, tmp_path):
    language, imaging = two_tables()
    language.to_csv("language.csv", index=False)
    imaging.to_csv("imaging.csv", index=False, sep=";", decimal=",")
    command = ["crossmodal", "language.csv", "imaging.csv", *ROLES, "--splits", "2", "--out", "out"]
    command += ["--harmonizer", "gls", "--option", "crossmodal.anchors=3"]
    assert mcidash(*EVALUATE, "--learning-curve")[0] == 0
    (tmp_path / "out/mine.csv").write_text("mine")
    status, errors = mcidash(*command)
    assert status == 2
    assert "already holds other results" in errors
    status, errors = mcidash(*command, "--overwrite")
    assert status == mcidash(*command)[0] == 0
    assert "Only in the auxiliary table: 8" in errors
    assert not (tmp_path / "out/learning.csv").exists()
    assert (tmp_path / "out/mine.csv").read_text() == "mine"

    options = {"crossmodal": {"anchors": 3}}
    modalities = modalities_of(language, imaging)
    result = api.crossmodal(modalities, harmonizer="gls", splits=2, options=options)
    pd.testing.assert_frame_equal(pd.read_csv("out/predictions.csv"), result.predictions)
    for name in ("metrics", "pipelines", "aligner", "anchors"):
        pd.testing.assert_frame_equal(pd.read_csv(f"out/{name}.csv"), getattr(result, name)())
    assert pd.read_csv("out/rankings.csv").feature.tolist() == result.rankings().feature.tolist()
    assert (tmp_path / "out/verdict.txt").read_text("utf-8").endswith(f"{result.verdict()}\n")

    two_tables(both=(3, 7))[1].head(5).to_csv("imaging.csv", index=False)
    assert mcidash(*command)[0] == 2


def test_help_and_the_first_page_do_not_wait_for_torch():
    modules = "mcidash.cli, mcidash.ui.opening, mcidash.ui.cohort, mcidash.ui.results"
    code = f"import sys, {modules}; print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_a_progress_bar_shows_a_covariates_name_as_text(capsys):
    stages = "deep:age [years]", "deep:cups [/day]"
    with progress_bars() as report:
        for stage in stages:
            report(stage, 1, 1)
    shown = capsys.readouterr().err
    assert all(stage in shown for stage in stages)
