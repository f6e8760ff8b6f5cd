"""Words, word categories, LIWC dictionaries, diversity, timing, and joining other programs."""

import math
import random
from statistics import fmean

import pandas as pd
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from lexicalrichness import LexicalRichness

from mcidash.cohort.read import parse_table
from mcidash.errors import InputError
from mcidash.markers import catalog
from mcidash.transcripts.joining import join
from mcidash.transcripts.measure import categories, diversity, lexicon, timing, words
from mcidash.transcripts.transcript import Transcript, Utterance

BUILT_IN = lexicon.load(None)


@pytest.fixture(scope="session")
def nlp(parser):
    return spacy.load(parser, exclude=["ner"])


def found(doc, category, using=BUILT_IN):
    return [doc.text[start:end] for start, end in using.find(doc, category)]


def test_a_word_is_what_a_person_would_count(nlp):
    doc = nlp(
        "I don’t know—the well-known U.S. kit- cannot cost $3.50, so...so -- gonna cafe\u0301s"
    )
    said = "i don't know the well-known u.s kit- cannot cost 3.50 so so gonna cafés"
    assert [word.text for word in words.split(doc)] == said.split()
    assert words.count([doc, nlp(""), nlp("?!")]) == 14
    assert [token.norm_ for token in words.split(doc)[1].tokens] == ["do", "not"]


@pytest.mark.parametrize(
    ("text", "category", "expected"),
    [
        ("I don't know, nobody can't, no", "negate", ["don't", "nobody", "can't", "no"]),
        ("i dont think so and no-one does", "negate", ["dont", "no-one"]),
        ("I'm sure my dog likes me", "i", ["I'm", "my", "me"]),
        ("Ummm, uh, the er umbrella", "nonfl", ["Ummm", "uh", "er"]),
        ("Mm-hmm. Uh-huh, yes", "assent", ["Mm-hmm", "Uh-huh", "yes"]),
        ("Mm-hmm. Uh-huh, yes", "nonfl", []),
        ("It was, like, huge. I like it. It looks like rain.", "filler", ["like"]),
        ("I like tea and I would like more", "posemo", ["like"]),
        ("well i slept well", "filler", ["well"]),
        ("it was you know hard do you know him", "filler", ["you know"]),
        ("It was, you know, hard.", "insight", []),
        ("I mean, that is what I mean.", "filler", ["I mean"]),
        ("Right. I turned right and hurt my right arm.", "assent", ["Right"]),
        ("It was red, right?", "filler", ["right"]),
        ("It was kind of odd, that kind of bird.", "tentat", ["kind of"]),
        ("I'm going to eat, and she'll be going to the shop.", "future", ["going to", "she'll"]),
        ("We're gonna drive.", "motion", ["drive"]),
        ("She went home and cooks now.", "past", ["went"]),
        ("The boy took the coo- cookies from Mary.", "noun", ["boy", "cookies"]),
        ("The boy took the coo- cookies.", "fragment", ["coo-"]),
        ("the um the dog I went I went very very far. Far", "repetition", ["the", "I went"]),
        ("I can't really remember. No, remember it?", "dont_know", ["can't really remember"]),
        ("the uh what's it called", "dont_know", ["what's it called"]),
        ("My sons' wives met my mother-in-law", "family", ["sons", "wives", "mother-in-law"]),
        ("My mother-in-law is in town", "preps", ["in"]),
        ("Ann's dog isn't here and it's late", "contraction", ["isn't", "it's"]),
        ("She was worried", "affect", ["worried"]),
    ],
)
def test_built_in_categories_follow_the_context(nlp, text, category, expected):
    assert found(nlp(text), category) == expected


def test_every_built_in_category_has_a_source_and_a_glossary_entry():
    listed = (categories.LISTS[section] for section in ("grammar", "meaning", "includes"))
    sources = set(categories._TAGGED).union(*listed)
    by_rule = {"nonfl", "fragment", "repetition", "contraction", "long_word"}
    assert sources | by_rule == set(BUILT_IN.categories)
    others = [*diversity.measure([]), *timing.measure(Transcript("t", ()), "P")]
    columns = [*BUILT_IN.categories, *others]
    assert list(catalog.recognize(columns)) == columns
    assert len(catalog.PAPER_MARKERS) == 99
    assert "vague" not in catalog.PAPER_MARKERS


PIECES = "you know i mean like well right kind of going to don't um the th- a lot , . ? ' - é"


@given(st.lists(st.sampled_from([*PIECES.split(), " ", "\n"]), max_size=12), st.booleans())
def test_counts_are_the_highlighted_spans(nlp, pieces, spaced):
    doc = nlp((" " * spaced).join(pieces))
    for category, count in BUILT_IN.count([doc]).items():
        spans = BUILT_IN.find(doc, category)
        assert count == len(set(spans)) <= words.count([doc])


DIC = """%
01\tself
2\tglad
3\tgap
4\thedge
5\tfood
%
i\t01
happ*\t2
happen*\t4
happens\t3
café\t5
kind\t<of>4/2
like\t(01 04)2/3\t5
you know\t3
know\t4
(to) love\t2
(4) so*\t3
:)\t2
"""
DICX = "DicTerm,self,glad\ni,X,\nhapp*,,1\nfeel* good,x,X\n"


def dictionary(tmp_path, content, name="mine.dic"):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return lexicon.load(path)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Happy happened happens unhappy", {"glad": 1, "hedge": 1, "gap": 1}),
        ("kind of kind", {"hedge": 1, "glad": 1}),
        ("I like it, like", {"self": 1, "glad": 1, "gap": 1, "food": 2}),
        ("you know", {"gap": 1}),
        ("you. Know", {"hedge": 1}),
        ("love to love", {"glad": 1}),
        ("so know something", {"hedge": 1, "gap": 1}),
        ("Café :) I'm", {"food": 1}),
    ],
)
def test_the_best_entry_of_a_dic_counts(nlp, tmp_path, text, expected):
    counts = dictionary(tmp_path, DIC).count([nlp(text)])
    assert {name: count for name, count in counts.items() if count} == expected


@pytest.mark.parametrize(
    "content",
    [
        DIC.encode("utf-8-sig"),
        DIC.encode("utf-16"),
        DIC.encode("cp1252"),
        DIC.replace("\n", "\t\t\r\n\r\n"),
        DIC.replace("\t", "  "),
        DIC.replace("i\t01\n", "") + "I\t1\n",
    ],
    ids=["mark", "utf-16", "cp1252", "spreadsheet", "spaces", "order"],
)
def test_the_signature_follows_meaning_alone(tmp_path, content):
    signature = dictionary(tmp_path, DIC).signature
    assert dictionary(tmp_path, content, "other.dic").signature == signature
    assert dictionary(tmp_path, DIC.replace("<of>", "<to>")).signature != signature


def test_indented_categories_count_towards_those_above(nlp, tmp_path):
    header = "1\taffect (Affect)\n\t2\tneg (Negative)\n\t\t3\tsad\n\t4\tpos\n5\tAge\n6\tttr\n"
    mine = dictionary(tmp_path, f"%\n{header}%\ncry\t3\nglad\t1\t4\nold\t5\n")
    counts = mine.count([nlp("cry glad old")])
    assert counts == {"affect": 2, "neg": 1, "sad": 1, "pos": 1, "Age_words": 1, "ttr_words": 0}


def test_a_dicx_is_read(nlp, tmp_path):
    mine = dictionary(tmp_path, DICX.encode("utf-8-sig"), "mine.dicx")
    doc = nlp("I was happy, feeling good")
    assert found(doc, "self", mine) == ["I", "feeling good"]
    assert found(doc, "glad", mine) == ["happy", "feeling good"]


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (DIC.replace("happens\t3", "happens\t9"), "a.dic", "Line 11.*category 9"),
        (DIC.replace("happens\t3", "happens"), "a.dic", "Line 11.*a tab"),
        (DIC.replace("<of>4", "<of4"), "a.dic", "Line 13.*number belongs"),
        (DIC.replace("3\tgap", "2\tgap"), "a.dic", "Line 4.*repeats"),
        (DIC.replace("3\tgap", "gap"), "a.dic", "Line 4.*its name"),
        (DIC[2:], "a.dic", "Line 1 "),
        ("", "a.dic", "Line 1 "),
        ("%\n1\ta\n%\n", "a.dic", "no words"),
        (b"\0\1\2\xff\x81", "a.dic", "not a text file"),
        (DICX.replace(",,1", ",,0.4"), "a.dicx", 'row 2, "happ.*weights'),
        (DICX.replace("DicTerm", "sad"), "a.dicx", "Line 1 "),
    ],
)
def test_a_damaged_dictionary_is_refused(tmp_path, content, name, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        dictionary(tmp_path, content, name)


def test_diversity_by_hand(nlp):
    short = diversity.measure([nlp("The dog ran."), nlp("The dogs run fast.")])
    maas = (math.log10(7) - math.log10(4)) / math.log10(7) ** 2
    expected = [4 / 7, 4 / 7**0.5, math.log(4) / math.log(7), maas, *[math.nan] * 6]
    assert list(short.values()) == pytest.approx(expected, nan_ok=True)
    # Nine words in a loop: 9/13 is the first ratio under 0.72, and 54 words leave 2 new ones.
    loop = diversity.of_lemmas([str(i % 9) for i in range(54)])
    names = ["msttr", "mattr", "mtld", "mtld_ma_wrap", "mtld_ma_bid"]
    assert [loop[name] for name in names] == pytest.approx([0.18, 0.18, 13.5, 13, 13])


@pytest.mark.parametrize(
    ("n", "supported"), [(0, 0), (1, 2), (2, 4), (41, 4), (42, 5), (49, 5), (50, 10)]
)
def test_a_short_text_lacks_measures(n, supported):
    values = diversity.of_lemmas([str(i % 9) for i in range(n)]).values()
    assert sum(not math.isnan(value) for value in values) == supported


def test_mtld_needs_repetition():
    measures = diversity.of_lemmas([str(i) for i in range(80)])
    assert all(math.isnan(value) == name.startswith("mtld") for name, value in measures.items())


@pytest.mark.parametrize("seed", range(3))
def test_diversity_matches_lexicalrichness(seed):
    # It allows factors of under ten words, so no word here comes back that soon.
    lemmas = []
    for lemma in map(str, random.Random(seed).choices(range(90), k=480)):
        if lemma not in lemmas[-9:]:
            lemmas.append(lemma)
    theirs = LexicalRichness(lemmas, preprocessor=None, tokenizer=None)
    expected = {
        "ttr": theirs.ttr,
        "root_ttr": theirs.rttr,
        "log_ttr": theirs.Herdan,
        "maas": theirs.Maas * math.log(10),
        "msttr": theirs.msttr(50),
        "mattr": theirs.mattr(50),
        "hdd": theirs.hdd(42),
        "mtld": theirs.mtld(0.72),
    }
    ours = diversity.of_lemmas(lemmas)
    assert {name: ours[name] for name in expected} == pytest.approx(expected)


@given(st.integers(0, 999), st.integers(1, 30), st.integers(60, 130))
def test_moving_mtlds_match_their_definition(seed, types, n):
    def mean_factor(text):
        tails = (text[start : start + n] for start in range(n))
        ends = (
            next((k for k in range(10, len(tail) + 1) if len(set(tail[:k])) / k <= 0.72), None)
            for tail in tails
        )
        return fmean(end for end in ends if end)

    text = [str(i) for i in random.Random(seed).choices(range(types), k=n)]
    ours = diversity.of_lemmas(text)
    assert ours["mtld_ma_wrap"] == pytest.approx(mean_factor(text * 2))
    assert ours["mtld_ma_bid"] == pytest.approx((mean_factor(text) + mean_factor(text[::-1])) / 2)


def timed(*rows):
    utterances = (Utterance(who, "don't " * n, *times) for who, n, *times in rows)
    return timing.measure(Transcript("t", tuple(utterances)), "P")


def test_timing_by_hand():
    measures = timed(
        ("I", 1, 0, 1),
        ("P", 4, 2, 6),  # a delay of 1
        ("I", 1, 3, 4),  # spoken over the participant
        ("P", 2, 7, 9),  # a pause of 1
        ("P", 2, 8, 10),  # an overlap
        ("P", 2, 12, 13),  # a pause of 2
        ("I", 1, 13, 15),
        ("P", 2, 14, 16),  # an interruption
        ("I", 1, 16, 17),
        ("P", 3, 20, 22),  # a delay of 3
        ("P", 1),
        ("P", 1, 30, 30),
    )
    assert measures == pytest.approx(
        {
            "response_length_mean": 4.25,
            "response_length_var": 35 / 16,
            "speech_rate": 15 * 60 / 12,
            "pause_mean": 1.5,
            "pause_rate": 2 * 60 / 12,
            "response_delay": 1,
        }
    )


@pytest.mark.parametrize(
    ("rows", "supported"),
    [
        ([("I", 2), ("P", 0)], []),
        ([("P", 2, 0, 1), ("P", 2, 3, 4)], ["response_length_mean"]),
        ([("P", 2, at, None) for at in range(9)], ["response_length_mean"]),
        ([("P", 2, at, at + 1) for at in range(9)], ["response_length_mean", "speech_rate"]),
    ],
)
def test_timing_without_evidence_is_missing(rows, supported):
    assert [name for name, value in timed(*rows).items() if not math.isnan(value)] == supported


OURS = pd.DataFrame(
    {
        "conversation": ["s1.2", "s1", "b_1", "b_2"],
        "file": ["x/s1.2.cha", "x/first.cha", "b.csv", "b.csv"],
        "W": [1.0, 2, 3, 4],
        "age": ["70", "71", "72", "73"],
    },
    index=[7, 5, 3, 1],
)


def joined(text):
    return join(OURS, parse_table(text.encode(), "out.csv"), "out.csv")


def test_their_columns_replace_ours_whole():
    table, notes = joined(
        "Filename,Segment,W,Tone,age,Text\n"
        "C:\\texts\\B_2.TXT,1,40,0.5,1,hi\n/t/s1.2.txt,1,10,,1,ho\n"
        "first.docx,1,20,2,1,hm\nlost.txt,1,9,9,1,ha\n"
    )
    expected = OURS.assign(W=[10, 20, math.nan, 40], Tone=[math.nan, 2, math.nan, 0.5])
    pd.testing.assert_frame_equal(table, expected)
    named = ['"W".', '"b_1".', '"lost.txt".', '"age", "Text".']
    assert [note.rpartition(": ")[2] for note in notes] == named


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("other.txt,1", "No file"),
        ("b.txt,1", 'any of the conversations "b_1", "b_2"'),
        ("s1.txt,1\ns1.txt,2", 'more than one row for "s1"'),
        ("s1.txt,1\nb_1.txt,oops", "data row 2"),
        ("s1.txt,words", "no column of markers"),
    ],
)
def test_a_doubtful_join_is_refused(rows, message):
    with pytest.raises(InputError, match=message):
        joined(f"Filename,W\n{rows}\n")
