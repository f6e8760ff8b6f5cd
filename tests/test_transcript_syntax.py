"""Syntax, sentence form and coherence, with the real parser and embedder; and finding those."""

import hashlib
import io
import math
import pickle
import random
import shutil
import subprocess
import sys
import threading
import zipfile
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import huggingface_hub
import numpy as np
import pandas as pd
import pytest

from benchmarks import syntax as benchmark
from mcidash.errors import InputError
from mcidash.transcripts import models as finding
from mcidash.transcripts.measure import sentences
from mcidash.transcripts.measure.embedding import embed
from mcidash.transcripts.measure.parsing import ANNOTATIONS, parse
from mcidash.transcripts.measure.syntax import COUNTS
from mcidash.transcripts.models import locate
from samples import ROOT

GARDEN = [
    "I grow tomatoes in my garden.",
    "The tomato plants need water every morning.",
    "My garden also has beans and roses.",
    "The roses bloom in early summer.",
]
CAR = [
    "My car broke down on the highway.",
    "A mechanic towed the car to his garage.",
    "He said that the engine needed repairs.",
    "The repairs to the engine cost a fortune.",
]
MUSIC = [
    "My sister plays the piano.",
    "She took piano lessons when she was young.",
    "Now she teaches music at a school.",
    "Her music students give a concert every year.",
]
STORIES = [GARDEN, CAR, MUSIC]


def quiet(*_):
    pass


@pytest.fixture(scope="module")
def models(parser):
    return locate(None, quiet)


@pytest.fixture
def measure(models):
    return lambda *responses: sentences.measure(models, [parse(models, r) for r in responses])


def missing(markers):
    return {name for name, value in markers.items() if math.isnan(value)}


@pytest.mark.parametrize(
    ("text", "counts"),
    [
        # W, S, VP, C, T, DC, CT, CP, CN
        ("The dog barked.", (3, 1, 1, 1, 1, 0, 0, 0, 0)),
        ("We stayed home because it was raining.", (7, 1, 2, 2, 1, 1, 1, 0, 0)),
        ("I cooked dinner and she washed the dishes.", (8, 1, 2, 2, 2, 0, 0, 0, 0)),
        ("I cooked dinner; she washed the dishes.", (7, 1, 2, 2, 2, 0, 0, 0, 0)),
        ("She opened the door and left.", (6, 1, 1, 1, 1, 0, 0, 1, 0)),
        ("He wants to buy bread, milk and eggs.", (8, 1, 2, 1, 1, 0, 0, 1, 0)),
        ("The man who lives there bought an old car.", (9, 1, 2, 2, 1, 1, 1, 0, 2)),
        ("I know that she has been working.", (7, 1, 2, 2, 1, 1, 1, 0, 1)),
        ("Close the door. Mr. Smith is sleeping.", (7, 2, 2, 2, 2, 0, 0, 0, 0)),
        ("It's a well-known story.", (5, 1, 1, 1, 1, 0, 0, 0, 1)),
        ("In the kitchen.", (3, 1, 0, 1, 1, 0, 0, 0, 0)),
        ("Uh-huh.", (1, 1, 0, 0, 0, 0, 0, 0, 0)),
    ],
)
def test_counts_follow_the_definitions(measure, text, counts):
    markers, _ = measure([text])
    assert tuple(markers[name] for name in COUNTS) == counts


def test_form_follows_the_definitions(measure):
    # ate(dog(The old) bone(a) quickly), slept(She), left(We)
    markers, _ = measure(["The old dog ate a bone quickly.", "She slept.", "We left."])
    values = {
        "word_length": [3, 3, 3, 3, 1, 4, 7, 3, 5, 2, 4],
        "tree_depth": [3, 2, 2],
        "phrase_span": [7, 3, 2, 2, 2],
        "vp_span_ratio": [4 / 7, 1 / 2, 1 / 2],
        "adv_vp_np": [1, 0, 0],
    }
    for name, each in values.items():
        assert markers[f"{name}_mean"] == pytest.approx(np.mean(each))
        assert markers[f"{name}_var"] == pytest.approx(np.var(each))


def test_coherence_follows_the_definitions(models, measure):
    markers, _ = measure([*GARDEN[:2], "Yeah.", *GARDEN[2:]], CAR)
    vectors = np.array([embed(models, text) for text in GARDEN + CAR])
    cosines = vectors @ vectors.T
    neighbours = np.delete(np.diag(cosines, 1), 3)  # not across the two responses
    with_others = (cosines.sum(axis=1) - 1) / 7
    for name, each in {"local": neighbours, "global": with_others}.items():
        assert markers[f"{name}_coherence_mean"] == pytest.approx(each.mean())
        assert markers[f"{name}_coherence_var"] == pytest.approx(each.var())


def test_shuffling_lowers_local_coherence_and_straying_lowers_global(measure):
    told = GARDEN + CAR + MUSIC
    ordered, shuffled = measure(told)[0], measure(random.Random(0).sample(told, len(told)))[0]
    assert shuffled["local_coherence_mean"] < ordered["local_coherence_mean"] - 0.15
    assert shuffled["global_coherence_mean"] == pytest.approx(ordered["global_coherence_mean"])
    assert measure(CAR)[0]["global_coherence_mean"] > ordered["global_coherence_mean"] + 0.15


def test_hesitations_and_line_breaks_change_nothing(measure):
    halting = [
        "Um. My car, uh, broke down on the um highway.",
        "Erm, A mechanic towed  the car\nto his garage.",
        "Um, uh.",
        "He said that the, er, engine needed repairs. Hmm.",
        CAR[3],
    ]
    assert measure(halting) == measure(CAR)


def test_a_sentence_may_run_over_two_utterances(measure):
    markers, _ = measure(["We stayed at home", "because it rained.", "Fine", "Thank you."])
    assert (markers["S"], markers["DC"], markers["CT"]) == (3, 1, 1)


def test_docs_cover_the_whole_text(models):
    texts = ["Um, the mice, uh, were in the ER.", "", " ", "Um."]
    docs = parse(models, texts)
    assert [doc.text for doc in docs] == texts
    tokens = {token.text: token for token in docs[0]}
    assert (tokens["Um"].pos_, tokens["uh"].pos_, tokens["ER"].dep_) == ("INTJ", "INTJ", "pobj")
    mice = tokens["mice"]
    assert (mice.lemma_, mice.head.text, str(mice.morph)) == ("mouse", "were", "Number=Plur")


def test_fluent_speech_is_parsed_as_spacy_parses_it(models):
    texts = [*GARDEN, *CAR, *MUSIC, "Let's go, I'm gonna win!", "There is no way it ain't hers."]
    ours = parse(models, texts)
    import spacy

    plain = spacy.load(models.parser, exclude=["ner"]).pipe(texts)
    for doc, expected in zip(ours, plain, strict=True):
        assert doc.to_array(ANNOTATIONS).tolist() == expected.to_array(ANNOTATIONS).tolist()


def test_markers_do_not_depend_on_what_was_measured_before(models, measure):
    embed.cache_clear()
    alone = measure(CAR)
    embed.cache_clear()
    docs = parse(models, MUSIC + CAR + GARDEN)
    sentences.measure(models, [docs])
    assert sentences.measure(models, [docs[4:8]]) == alone


def test_unpunctuated_speech_keeps_only_what_needs_no_sentence_breaks(measure):
    full, notes = measure(*STORIES)
    assert (missing(full), notes) == (set(), [])
    bare, notes = measure(*([" ".join(story).lower().replace(".", "")] for story in STORIES))
    assert list(bare) == list(full)
    assert notes == [sentences.UNPUNCTUATED]
    assert missing(bare) >= {"S", "T", "MLS", "DC/C", "tree_depth_mean", "local_coherence_mean"}
    for name in ("W", "C", "MLC", "word_length_mean"):
        assert bare[name] == pytest.approx(full[name], rel=0.1)


def test_one_full_stop_is_not_punctuation(measure):
    text = " ".join(GARDEN + CAR + MUSIC).replace(".", "")
    assert measure([text + "."])[1] == [sentences.UNPUNCTUATED]


def test_short_speech_gives_missing_values_and_not_zeros(measure):
    two, notes = measure(CAR[:2])
    assert notes == [sentences.TOO_SHORT]
    assert missing(two) >= {"tree_depth_var", "local_coherence_mean", "global_coherence_mean"}
    assert not missing(two) & {"MLS", "tree_depth_mean"}

    yes, notes = measure(["Yes."])
    assert notes == [sentences.NO_CLAUSES, sentences.TOO_SHORT]
    assert missing(yes) >= {"MLT", "DC/C"}

    silent, _ = measure()
    assert list(silent) == list(two)
    assert silent.keys() - missing(silent) == set(COUNTS)


def test_an_utterance_too_long_to_parse_is_refused(models):
    with pytest.raises(InputError, match="Break it into lines"):
        parse(models, ["word " * 200_001])


@pytest.mark.skipif(not benchmark.FOLDER.is_dir(), reason="The public transcripts are absent.")
def test_the_ratios_agree_with_l2sca_over_all_documents(models):
    ours, theirs = benchmark.scores(models, pd.concat(benchmark.gum().values()))
    r = ours.corrwith(theirs)
    assert r.count() == 14
    assert r.median() >= 0.95
    assert r.min() >= 0.85


def test_locating_needs_no_spacy_and_parsing_no_torch():
    script = """
import sys
from mcidash.transcripts.measure import parsing, sentences
from mcidash.transcripts.models import locate
models = locate(None, print)
assert "spacy" not in sys.modules
sentences.measure(models, [parsing.parse(models, ["The dog barked."])])
assert "torch" not in sys.modules
import importlib.util
assert importlib.util.find_spec("torch")
"""
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)


@pytest.fixture
def folder(models, tmp_path):
    """The three files as a user would put them together by hand."""
    folder = tmp_path / "mine"
    shutil.copytree(models.parser, folder / "en_core_web_sm" / finding.PARSER_RELEASE)
    shutil.copy(models.embedder, folder)
    shutil.copy(models.tokenizer, folder)
    return folder


@pytest.fixture
def offline(monkeypatch):
    def unreachable(*_, **__):
        raise OSError("No route")

    monkeypatch.setattr(finding, "urlopen", unreachable)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", unreachable)


@pytest.mark.usefixtures("offline")
def test_a_named_folder_serves_offline_with_the_same_signature(models, folder, monkeypatch):
    found = locate(folder, quiet)
    assert all(folder in path.parents for path in (found.parser, found.embedder, found.tokenizer))
    assert found.signature == models.signature
    monkeypatch.setenv("MCIDASH_MODELS", str(folder))
    assert locate(None, quiet) == pickle.loads(pickle.dumps(found))

    found.tokenizer.write_text("{}")
    assert locate(folder, quiet).signature != models.signature


@pytest.mark.usefixtures("offline")
def test_a_named_folder_must_hold_both_models(folder):
    (folder / "model_quantized.onnx").unlink()
    with pytest.raises(InputError, match=r"(?s)holds no model of sentence meaning\..*/tokenizer"):
        locate(folder, quiet)
    with pytest.raises(InputError, match="holds no sentence parser and no model"):
        locate(folder / "absent", quiet)


def test_a_damaged_model_is_named(models, folder):
    found = locate(folder, quiet)
    found.embedder.write_text("<html>")
    (found.parser / "tok2vec" / "model").write_text("<html>")
    with pytest.raises(InputError, match=r"model_quantized\.onnx.* is damaged"):
        embed(found, "Hello there.")
    with pytest.raises(InputError, match=r"model_quantized\.onnx.* is damaged"):
        embed(replace(models, tokenizer=found.embedder), "Hello there.")
    with pytest.raises(InputError, match=r"en_core_web_sm.* is damaged"):
        parse(found, ["Hello there."])


@pytest.fixture
def wheel(models, tmp_path, monkeypatch):
    """A parser that is not installed, and is published on a local server."""
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zipped:
        for file in models.parser.rglob("*"):
            inside = file.relative_to(models.parser).as_posix()
            zipped.write(file, f"en_core_web_sm/{finding.PARSER_RELEASE}/{inside}")
    wheel = tmp_path / "parser.whl"
    wheel.write_bytes(archive.getvalue())
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(finding, "installed_parser", lambda: None)
    monkeypatch.setattr(finding, "PARSER_URL", f"http://127.0.0.1:{server.server_port}/parser.whl")
    monkeypatch.setattr(finding, "PARSER_SHA256", hashlib.sha256(archive.getvalue()).hexdigest())
    yield wheel
    server.shutdown()
    server.server_close()


def test_the_parser_downloads_once_with_progress(models, wheel, home):
    reports = []
    found = locate(None, lambda *report: reports.append(report))
    assert found.parser == home / "models" / finding.PARSER_RELEASE
    assert found.signature == models.signature
    assert len(reports) > 10
    assert reports[-1][1:] == (wheel.stat().st_size,) * 2
    wheel.unlink()
    assert locate(None, quiet) == found


def test_a_download_cut_short_leaves_no_parser(wheel, home):
    wheel.write_bytes(wheel.read_bytes()[:-100])
    with pytest.raises(InputError, match=r"(?s)parser could not be downloaded.*MCIDASH_MODELS"):
        locate(None, quiet)
    assert not list(home.rglob("*en_core_web_sm*"))


@pytest.mark.usefixtures("offline")
def test_without_a_connection_the_message_says_what_to_fetch(monkeypatch):
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *_, **__: None)
    with pytest.raises(InputError, match=r"(?s)meaning could not be downloaded.*quantized\.onnx"):
        locate(None, quiet)


def test_without_the_libraries_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(InputError, match=r'pip install "\.\[transcripts\]"'):
        locate(None, quiet)
