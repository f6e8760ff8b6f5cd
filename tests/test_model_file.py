"""The model file, and the commands that write and read it."""

import json
import pickle
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import load, save

from mcidash.api import InputError, fit, load_model, save_model
from mcidash.model.model import Model
from mcidash.store import files
from mcidash.store.fits import fits_to_bytes
from mcidash.store.model_file import model_from_bytes, model_to_bytes
from samples import FLAGS, ROOT, cohort_of, modalities_of, small_table, two_tables, with_sites
from test_cli import mcidash  # noqa: F401

STORED = ROOT / "tests/stored/models-format-1"
FIT = ["fit", "table.csv", *FLAGS, "--covariates", "age,sex,education"]


def named(table):
    return table.assign(subject="Zq-patient" + table.subject.str[-3:])


@pytest.mark.parametrize("methods", [("combat", "elasticnet"), ("mixed",), ("deep", "mlp"), ()])
def test_a_saved_model_predicts_the_same_and_names_nobody(methods, tmp_path):
    if methods:
        table = named(with_sites(small_table()))
        table.loc[table.subject == table.subject[0], "diagnosis"] = None
        data = cohort_of(table)
    else:
        table, imaging = map(named, two_tables())
        data = modalities_of(table, imaging)
    assert "Zq-patient" in " ".join(data.notes)
    options = {name: {"epochs": 2} for name in methods if name in ("deep", "mlp")}
    model = fit(data, *methods, pipeline=None if methods else "augmented", options=options)
    save_model(model, tmp_path / "model")
    found = load_model(tmp_path / "model").predict(table)
    pd.testing.assert_frame_equal(found.subjects, model.predict(table).subjects, atol=1e-6)
    assert not found.simulated
    content = (tmp_path / "model").read_bytes()
    for text in ("Zq-patient", "anchor_codes", "training_scores", "history", "mcidash."):
        assert text.encode() not in content
        assert text.encode("utf-32-le") not in content
    assert len(load(content)) > 21  # any safetensors reader opens it


@pytest.mark.parametrize("version", range(1, files.FORMAT + 1))
@pytest.mark.parametrize("name", ["recommended", "combat+logistic", "augmented"])
def test_a_stored_model_opens_and_predicts_the_same(version, name):
    folder = ROOT / f"tests/stored/models-format-{version}"
    found = load_model(folder / f"{name}.safetensors").predict(folder / "new.csv").subjects
    expected = pd.read_csv(folder / "expected.csv").query("model == @name").drop(columns="model")
    pd.testing.assert_frame_equal(found[list(expected)], expected.reset_index(drop=True), atol=1e-4)


@given(place=st.floats(0, 1, exclude_max=True), cut=st.booleans())
def test_any_damage_is_noticed(place, cut):
    data = bytearray((STORED / "combat+logistic.safetensors").read_bytes())
    position = int(place * len(data))
    data[position] ^= 0x10
    with pytest.raises(InputError, match="damaged"):
        model_from_bytes(bytes(data[:position] if cut else data), "m")


def test_foreign_and_newer_files_are_refused_by_name():
    model = load_model(STORED / "recommended.safetensors")
    for data in (b"", b"a,b\n1,2\n", pickle.dumps({}), save({}), fits_to_bytes(model.fits)):
        with pytest.raises(InputError, match='"m" is not a model'):
            model_from_bytes(data, "m")
    with pytest.raises(InputError, match='"m" has format 99'):
        model_from_bytes(fits_to_bytes({}, json.dumps({"format": 99})), "m")
    pipelines = (model.info.pipeline.model_copy(update={"classifier": "os"}),)
    settings = model.info.settings.model_copy(update={"pipelines": pipelines})
    other = Model(model.info.model_copy(update={"settings": settings}), model.fits)
    with pytest.raises(InputError, match='no classifier "os"'):
        model_from_bytes(model_to_bytes(other), "m")


def test_the_commands_give_what_python_gives(mcidash, cohort):  # noqa: F811
    new = small_table(seed=3).rename(columns={"subject": "id"})
    new.to_csv("new.csv", index=False)
    assert mcidash(*FIT, "--out", "a/model")[0] == mcidash(*FIT, "--out", "a/model")[0] == 0
    predict = ["predict", "a/model", "new.csv", "--out", "out.csv", "--validation", "v.csv"]
    status, errors = mcidash(*predict, "--subject", "id")
    assert (status, "fitted on simulated data" in errors) == (0, True)
    expected, written = fit(cohort).predict(new), pd.read_csv("out.csv")
    columns = ["subject", "probability", "low", "high", "conversations", "unlike"]
    pd.testing.assert_frame_equal(written[columns], expected.subjects[columns])
    assert written.note.str.contains("For research, not diagnosis.*simulated").all()
    assert pd.read_csv("v.csv").value.tolist() == pytest.approx(expected.validation.metrics.value)


def test_fit_says_when_it_exports_imaging_rows(mcidash):  # noqa: F811
    language, imaging = two_tables()
    language.to_csv("table.csv", index=False)
    imaging.iloc[:, :9].to_csv("a.csv", index=False)
    imaging.drop(columns=imaging.columns[1:9]).to_csv("b.csv", index=False)
    for pipeline in ("augmented", "main"):
        status, errors = mcidash(
            *FIT, "--auxiliary", "a.csv", "b.csv", "--pipeline", pipeline, "--out", "m"
        )
        assert status == 0
        assert ("rows of 22 training subjects" in errors) == (pipeline == "augmented")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([*FIT, "--out", "table.csv", "--overwrite"], "is an input"),
        ([*FIT, "--out", "notes.txt"], "is not a model"),
        ([*FIT, "--pipeline", "augmented", "--out", "x"], "No model can be made"),
        ([*FIT, "--pipeline", "recommended", "--harmonizer", "gls", "--out", "x"], "either"),
        ([*FIT, "notes.txt", "--out", "x"], "after --auxiliary"),
        (["predict", "model", "table.csv", "--out", "model"], "is an input"),
        (["predict", "model", "absent.csv", "--out", "table.csv"], "exists"),
        (["predict", "model", "table.csv", "--out", "x.xlsx"], "as CSV"),
        (["predict", "table.csv", "model", "--out", "x"], "is not a model"),
        (["predict", "absent", "table.csv", "--out", "x"], "Cannot open"),
        (["predict", "model", "table.csv", "--label", "dx", "--out", "x"], 'no column "dx"'),
    ],
)
def test_bad_input_changes_no_file(mcidash, arguments, message):  # noqa: F811
    Path("notes.txt").write_text("mine")
    Path("model").write_bytes((STORED / "recommended.safetensors").read_bytes())
    before = {path: path.read_bytes() for path in Path().iterdir()}
    status, errors = mcidash(*arguments)
    assert (status, message in errors) == (2, True)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
