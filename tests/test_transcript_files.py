import io
import pickle
import random
import time
import zipfile
from collections import Counter
from pathlib import Path

import docx
import pandas as pd
import pytest

from mcidash.api import list_speakers
from mcidash.cohort import limits
from mcidash.errors import InputError
from mcidash.transcripts import simulate
from mcidash.transcripts.read import formats, sources, who
from mcidash.transcripts.read.labels import NO_LABEL
from mcidash.transcripts.read.speech import spoken
from mcidash.transcripts.read.who import Assignment, Rules
from mcidash.transcripts.transcript import Transcript, Utterance

PUBLIC = Path(__file__).parents[2] / "shared" / "transcripts"
public = pytest.mark.skipif(not PUBLIC.is_dir(), reason="The public transcripts are absent.")


def put(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def zipped(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


@pytest.fixture
def read(tmp_path):
    def transcripts(name, content):
        (source,) = sources.find([put(tmp_path, {name: content}) / name])
        return formats.read(source)

    return transcripts


def said(transcripts):
    return [utterance[:2] for transcript in transcripts for utterance in transcript.utterances]


def assigned(path, **rules):
    found = sources.find([path])
    outlines = [who.outline(it.name, one) for it in found for one in formats.read(it)]
    return who.assign(outlines, Rules(**rules))


def clock(seconds, mark="."):
    return f"00:{int(seconds) // 60:02}:{int(seconds) % 60:02}{mark}{int(seconds % 1 * 1000):03}"


def chat(*lines, participant="PAR|71;03.|female|MCI||Participant"):
    head = "@UTF8\n@Begin\n@Participants:\tPAR Participant, INV Investigator\n"
    ids = f"@ID:\teng|x|{participant}|||\n@ID:\teng|x|INV|||||Investigator|||\n"
    return head + ids + "\n".join(lines) + "\n@End\n"


def textgrid(tiers):
    text = 'File type = "ooTextFile"\nObject class = "TextGrid"\n\nxmin = 0\nxmax = 99\n'
    text += f"tiers? <exists>\nsize = {len(tiers)}\nitem []:\n"
    for number, (name, intervals) in enumerate(tiers.items(), 1):
        text += f'item [{number}]:\nclass = "IntervalTier"\nname = "{name}"\nxmin = 0\nxmax = 99\n'
        text += f"intervals: size = {len(intervals)}\n"
        for i, (words, start, end) in enumerate(intervals, 1):
            text += f'intervals [{i}]:\nxmin = {start}\nxmax = {end}\ntext = "{words}"\n'
    return text


def word(paragraphs=(), rows=()):
    document, stream = docx.Document(), io.BytesIO()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    table = document.add_table(0, 4)
    for row in rows:
        for cell, text in zip(table.add_row().cells, row, strict=True):
            cell.text = text
    document.save(stream)
    return stream.getvalue()


def workbook(turns):
    stream = io.BytesIO()
    pd.DataFrame(turns, columns=["Speaker", "Utterance", "Start (s)", "End (s)"]).to_excel(stream)
    return stream.getvalue()


def each(line, head=""):
    return lambda turns: head + "".join(line(*turn) for turn in turns)


WRITERS = {
    "a.cha": lambda turns: chat(
        *(f"*{s}:\t{t[:-1]} {t[-1]} \x15{a * 1000:.0f}_{b * 1000:.0f}\x15" for s, t, a, b in turns)
    ),
    "a.csv": each(lambda s, t, a, b: f'{a},{b},{s},"{t}"\n', "st,et,role,asr\n"),
    "ms.tsv": each(
        lambda s, t, a, b: f"{a * 1000}\t{b * 1000}\t{s}\t{t}\n", "start\tend\twho\ttext\n"
    ),
    "a.xlsx": workbook,
    "voice.vtt": each(
        lambda s, t, a, b: f"{clock(a)} --> {clock(b)}\n<v {s}>{t}</v>\n\n", "WEBVTT\n\n"
    ),
    "zoom.vtt": each(lambda s, t, a, b: f"{clock(a)} --> {clock(b)}\n{s}: {t}\n\n", "WEBVTT\n\n"),
    "a.srt": each(
        lambda s, t, a, b: f"1\r\n{clock(a, ',')} --> {clock(b, ',')}\r\n<i>{s}: {t}</i>\r\n\r\n"
    ),
    "a.TextGrid": lambda turns: (
        textgrid({s: [turn[1:] for turn in turns if turn[0] == s] for s in ("PAR", "INV")})
        .replace("\n", "\r")
        .encode("utf-16")
    ),
    "a.txt": each(lambda s, t, a, b: f"[{clock(a)} - {clock(b)}] {s}: {t}\n", "A title\n\n"),
    "teams.txt": each(lambda s, t, a, b: f"{clock(a)} --> {clock(b)}\n{s}\n{t}\n"),
    "a.docx": lambda turns: word(
        ["A title"],
        [("Start", "End", "Speaker", "Text")]
        + [(clock(a), clock(b), s, t) for s, t, a, b in turns],
    ),
}


def conversation(seed):
    rng = random.Random(seed)
    words = ["um", "I", "don't", "know", "well,", "the", "café", "twenty-one", "Mary", "3"]
    return [
        Utterance(
            rng.choice(["PAR", "INV"]) if i > 1 else ["PAR", "INV"][i],
            " ".join([*rng.choices(words, k=rng.randint(0, 9)), "so"]) + rng.choice(".?!"),
            5.0 * i,
            5.0 * i + 3.5,
        )
        for i in range(15)
    ]


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_conversation(read, name):
    for seed in range(3):
        turns = conversation(seed)
        (transcript,) = read(name, WRITERS[name](turns))
        assert list(transcript.utterances) == turns


@pytest.mark.parametrize("name", WRITERS)
def test_damaged_files_are_read_or_refused_by_name(read, name):
    content, rng, refusals = WRITERS[name](conversation(0)[:4]), random.Random(0), []
    for attempt in range(25):
        data = bytearray(content.encode() if isinstance(content, str) else content)
        for _ in range(rng.randint(1, 6)):
            at = rng.randrange(len(data))
            data[at : at + rng.randint(0, 9)] = rng.choices(b'\n\t:[<"|*@&9.\x15\xe9', k=2)
        try:
            read(name, bytes(data[: rng.randrange(len(data)) if attempt % 2 else None]))
        except InputError as error:
            refusals.append(str(error))
    with pytest.raises(InputError, match=name):
        read(name, rng.randbytes(500) + b"\0")
    assert all(name in message for message in refusals)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("&-um the &+b <the boy> [//] a boy &uh fell .", "um the b- the boy a boy uh fell."),
        ("&+th the <&+b &+i> [//] boy &+s:t- &+um .", "th- the b- i- boy st- um-."),
        (
            "&th the &um &u &hm &umb umbrella &oh &you_know .",
            "th- the um u- hm umb- umbrella oh you know.",
        ),
        ("xxx I (.) do(n't) 0is www know +... [+ exc]", "I don't know."),
        ("&=laughs he &*INV:mhm goed [: went] [* m] &{l=sings up &}l=sings +/?", "he goed up?"),
        ('+" well ‡ the cookie_jar no:: ↑way@q [x 2] !', "well, the cookie jar no way way!"),
    ],
)
def test_chat_keeps_what_was_said_and_no_code(read, line, expected):
    content = chat(f"*PAR:\t{line} \x151_2\x15", "*PAR:\txxx .", "%com:\tnot speech")
    assert read("a.cha", content)[0].utterances == (("PAR", expected, 0.001, 0.002),)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("{vocalsound} Yeah , {gap} , the T_V_ 's on . {disfmarker} .", "Yeah, the TV's on."),
        ("<UNSURE>Oh</UNSURE>, <UNIN/>. I’m [laughs] fine (inaudible 0:12)", "Oh. I'm fine"),
        ("It (the dog) ran (2.5) off *sighs* ((door))...", "It the dog ran off..."),
        ("It cost 3.50, e.g., at 10:30.", "It cost 3.50, e.g., at 10:30."),
        ("[music] ♪ (laughs).", ""),
    ],
)
def test_codes_are_no_words(text, expected):
    assert spoken(text) == expected


@pytest.mark.parametrize(
    "layout",
    [
        "{0}: {1}\n",
        "{0}:\n{1}\n\n",
        "{0}  0:03\n{1}\n\n",
        "{0} (00:03):\n{1}\n",
        "{0} [00:00:03] {1}\n",
        "[{0}] 10:00:03\n{1}\n",
        "00:00:03 {0}\n{1}\n",
        "00:00:03\t{0}:\t{1}\n",
        "12. {0}: {1}\n",
        "**{0}:** {1}\n",
    ],
)
@pytest.mark.parametrize("names", [("Ann Lee", "Bo Park"), ("Speaker 1", "Speaker 2"), "IP"])
def test_labels_are_found_in_every_layout(read, layout, names):
    texts = ["When was it?", "At 10:30.", "And then?", "He said this: never again."]
    turns = list(zip([*names] * 2, texts, strict=True))
    text = "Date: 3 May\nInterview\n\n" + "".join(layout.format(*turn) for turn in turns)
    assert said(read("a.txt", text)) == turns


def test_a_word_document_is_read_with_its_tracked_insertions(read):
    document = docx.Document(io.BytesIO(word(["Ann Lee started transcription", "\nAnn Lee  0:03"])))
    run = document.add_paragraph("I went ").add_run("home.")._r
    run.addprevious(insertion := docx.oxml.OxmlElement("w:ins"))
    insertion.append(run)
    document.save(stream := io.BytesIO())
    assert read("a.docx", stream.getvalue())[0].utterances == (
        ("Ann Lee", "I went home.", 3, None),
    )


def test_a_table_is_read_as_people_type_it(read):
    text = "Speaker,Start,Text\nPAR,1.5 s,a&nbsp;b\npar.,2e0,c\n,0:03,d\nINV,n/a,e\n"
    found = [utterance[:3] for utterance in read("a.csv", text)[0].utterances]
    assert found == [("PAR", "a b", 1.5), ("PAR", "c", 2), ("PAR", "d", 3), ("INV", "e", None)]


def test_a_colon_in_speech_makes_no_speaker(read):
    lines = ["Look: it rained.", "Monday: we left at\n10:30 or so.", "My mother said: go."] * 2
    for label, speaker in (("Patient: ", "Patient"), ("", NO_LABEL)):
        found = said(read("a.txt", label + "\n".join(lines)))
        assert found == [(speaker, line.replace("\n", " ")) for line in lines]


def test_someone_who_speaks_once_is_not_the_participant(read):
    found = said(read("a.txt", "Doctor: Well?\nPatient: Fine.\nMrs Gray: He forgets.\n"))
    assert found[1:] == [("Patient", "Fine."), ("Mrs Gray", "He forgets.")]


def test_turns_in_one_paragraph_are_told_apart(read):
    text = "Doctor: Well? Patient: Fine. Look: no stick.\rLast time: two.\rPATIENT.: So.\r"
    assert said(read("a.txt", text)) == [
        ("Doctor", "Well?"),
        ("Patient", "Fine. Look: no stick."),
        ("Patient", "Last time: two."),
        ("Patient", "So."),
    ]


def test_a_heading_that_names_the_participant_is_not_their_speech(tmp_path):
    text = "Participant: Tom Gray\n" + "Ann: And then?\nTom: We went home.\n" * 2
    assert isinstance(assigned(put(tmp_path, {"a.txt": text}))[0], who.ParticipantError)


@pytest.mark.parametrize(
    "label",
    [
        "Dr. Lin He",
        "Dr. Holiday",
        "I-CONECT Moderator",
        "He",
        "Anna from the memory clinic at the university hospital in Leeds",
    ],
)
@pytest.mark.parametrize("name", ["zoom.vtt", "a.txt"])
def test_a_prefix_that_takes_turns_is_a_label(read, name, label):
    turns = [Utterance(it, "Fine.", at, at + 1) for at, it in enumerate([label, "Mary Smith"] * 2)]
    assert list(read(name, WRITERS[name](turns))[0].utterances) == turns


TALK = "Interviewer: How are you?\nParticipant: I am fine.\n"


def test_a_name_with_an_ordinary_word_need_not_recur(read):
    found = said(read("a.txt", TALK + "On Monday: golf.\nI told Ann: no.\nDr. Lin He: Good."))
    assert [speaker for speaker, _ in found[2:]] == ["Participant", "Participant", "Dr. Lin He"]


@pytest.mark.parametrize(
    "text",
    [
        "{0}{0}Notes:\nParticipant appeared confused.\nSuspect amnestic MCI.",
        "{0}{0}CLINICIAN'S NOTES\nSuspect MCI.",
        "{0}{0}Clinical impression: suspect MCI.",
        "{0}Comments:\nSuspect MCI.\n{0}",
        "Diagnosis: MCI\nFirst visit\n{0}{0}",
        "Participant: Mary Smith, female, aged 78\nInterviewer: Jo Lee\n{0}{0}",
        "{0}Interviewer; How are you?\nparticipant ; I am fine.",
        "{0}{0}Jo Lee left the meeting",
    ],
)
def test_headers_notes_and_semicolons_change_nothing(read, text):
    assert said(read("a.txt", text.format(TALK))) == said(read("a.txt", TALK * 2))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TALK + "Note: phone rings\nSuspect MCI.", "may be a note or speech"),
        ("I am fine.\nNotes:\nSuspect MCI.", "may be a note or speech"),
        (TALK + "Interviewer How nice.", '"Interviewer How nice." begins with the label'),
        ("Interviewer: well\nParticipant: fine\nInterviewer how nice", "has no colon"),
        ("I: Well?\nP: Fine.\nI How nice.\nP: Yes.\nI: So.", "has no colon"),
    ],
)
def test_a_line_that_may_be_someone_elses_is_named(read, text, message):
    with pytest.raises(InputError, match=message):
        read("a.txt", text)


def test_speech_may_begin_like_a_label(read):
    text = "I: Well?\nAnn: Fine.\nI went out.\nI I met\nAnn there.\nAnn's well.\n" * 2
    assert [speaker for speaker, _ in said(read("a.txt", text))] == ["I", *["Ann"] * 4] * 2


def test_a_long_header_is_not_the_participants_speech(tmp_path):
    talk = "I: How are you?\nP: Fine.\n" * 2
    files = {
        "a.txt": "Participant: Mary Smith, female, aged 78, seen at clinic\n" + talk,
        "b.txt": "Participant: a woman of 78, who was seen at the clinic.\n" + talk,
    }
    plain, unclear = assigned(put(tmp_path, files))
    assert plain == [Assignment("P", "a")]
    assert isinstance(unclear, who.ParticipantError)


def test_only_a_punctuated_sentence_is_joined_across_subtitles(read):
    def srt(*cues):
        return "".join(f"1\n00:00:0{i},000 --> 00:00:0{i},500\n{c}\n\n" for i, c in enumerate(cues))

    cut = read("a.srt", srt("PAR: We went\nto the", "lake.", "It was", "INV: Cold?"))
    assert cut[0].utterances == (
        ("PAR", "We went to the lake.", 0, 1.5),
        ("PAR", "It was", 2, 2.5),
        ("INV", "Cold?", 3, 3.5),
    )
    bare = read("a.srt", srt("PAR: we went\nout", "it rained"))
    assert said(bare) == [("PAR", "we went out"), ("PAR", "it rained")]


def test_files_of_one_speaker_each_are_merged_by_time(tmp_path):
    files = {
        "c1_doctor.TextGrid": textgrid({"Speaker": [("Well?", 0, 1), ("And?", 4, 5)]}),
        "c1_patient.TextGrid": textgrid({"Speaker": [("Fine.", 2, 3), ("No.", 6, 7)]}),
        "c2_doctor.TextGrid": textgrid({"Speaker": [("Hello.", 0, 1)]}),
    }
    (pair, _) = sources.find([put(tmp_path, files)])
    assert [speaker for speaker, _ in said(formats.read(pair))] == ["Doctor", "Patient"] * 2
    merged, alone = assigned(tmp_path)
    assert merged == [Assignment("Patient", "c1")]
    assert isinstance(alone, who.ParticipantError)


def test_an_aligners_words_become_utterances(read):
    words = [("we", 0, 1), ("left", 1, 2), ("sil", 2, 3), ("early", 3, 4)]
    grid = textgrid({"PAR - words": words, "PAR - phones": [("W", 0, 1)]})
    assert said(read("a.TextGrid", grid)) == [("PAR", "we left"), ("PAR", "early")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.cha", chat("*PAR:\thi .")[:-6], "cut short"),
        ("a.cha", chat("*PAR:\txxx ."), "holds no speech"),
        ("a.csv", "id,score\n1,2\n", 'No column holds the speech.*"score"'),
        ("a.csv", "Sprecher,text\nA,hi\n", 'one of "Sprecher"'),
        ("a.vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\nHi\n\n00:03 --> 00:04\nHo\n", "mistyped"),
        ("a.TextGrid", textgrid({"P": [("a", 0, 1), ("b", 1, 2)]})[:-45], "cut short"),
        ("a.docx", "plain text", "not a Word document"),
    ],
    ids=lambda value: value[:20],
)
def test_refusals_name_the_file_and_the_cause(read, name, content, message):
    with pytest.raises(InputError, match=f'"{name}".*{message}'):
        read(name, content)


@pytest.mark.parametrize("piece", ["a", "(a ", "<a", "1:", "* ", "[", ", ", " ", "you ", "\t"])
def test_a_long_line_is_read_quickly(read, piece):
    began = time.process_time()
    who.outline("a.txt", read("a.txt", f"Hello {piece * 20_000}x")[0])
    assert time.process_time() - began < 1


FILES = {"p1/a.txt": "PAR: One.", "p2/b.txt": "PAR: Two."}
CLUTTER = dict.fromkeys(["README.txt", "p1/a.wav", "p1/~$a.docx", "__MACOSX/p1/._a.txt"], "x")


def test_a_folder_and_its_zip_give_the_same_sources(tmp_path):
    files = FILES | CLUTTER
    put(tmp_path / "study", files)
    put(tmp_path, {"flat.zip": zipped(files)})
    put(tmp_path, {"deep.zip": zipped({f"study/{name}": text for name, text in files.items()})})
    for given in ("study", "flat.zip", "deep.zip"):
        found = pickle.loads(pickle.dumps(sources.find([tmp_path / given] * 2)))
        assert [it.content() for it in found] == [[(k, v.encode())] for k, v in FILES.items()]
    put(tmp_path, {"study.zip": zipped(FILES)})
    with pytest.raises(InputError, match="both zipped and unpacked"):
        sources.find([tmp_path])


def test_a_bad_zip_or_a_huge_file_spoils_only_itself(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "TRANSCRIPT_MEGABYTES", 1)
    huge = {"huge.txt": "a" * 2**21}
    inside = zipped(huge | {"inner.zip": "", "z.txt": "Hi."})
    files = {"a.zip": inside[:-30], "b.docx": zipped(huge), "c.zip": inside}
    *bad, good = sources.find([put(tmp_path, files)])
    for source, cause in zip(bad, ["damaged", "1 MB", "1 MB", "zip inside a zip"], strict=True):
        with pytest.raises(InputError, match=cause):
            formats.read(source)
    assert said(formats.read(good)) == [(NO_LABEL, "Hi.")]


def test_only_what_is_surely_no_transcript_is_skipped(tmp_path):
    unread = ["P05", "P06.json", "P07.md", "P09.cex", "P10.pdf"]
    readable = ["Licence_P11.txt", "Notice_P08.txt"]
    silent = ["LICENSE-GPL2.txt", "NOTICE", "0README.md", "a.M4A", "a.jpg", "Thumbs.db"]
    found = sources.find([put(tmp_path, dict.fromkeys(unread + readable + silent, "PAR: Hi."))])
    assert [source.name for source in found] == readable + unread
    assert [said(formats.read(source)) for source in found[:2]] == [[("PAR", "Hi.")]] * 2
    for source in found[2:]:
        with pytest.raises(InputError, match=f'"{source.name}". If it is a transcript, save'):
            formats.read(source)


def test_a_name_that_is_not_utf8_is_read(tmp_path):
    try:
        put(tmp_path, {"P02_M\udcfcller.txt": "PAR: Hi.", "Z\udcfcrich.zip": "cut short"})
    except OSError:
        pytest.skip("This file system has no such names.")
    (good, bad) = sources.find([tmp_path])
    assert (good.name, said(formats.read(good))) == ("P02_Müller.txt", [("PAR", "Hi.")])
    with pytest.raises(InputError, match=r'"Zürich\.zip" is damaged'):
        formats.read(bad)


def test_limits_and_absent_files(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="Cannot open"):
        sources.find([tmp_path / "absent.cha"])
    with pytest.raises(InputError, match=r'No transcripts were found among "a\.wav"'):
        sources.find([put(tmp_path, {"a.wav": ""})])
    put(tmp_path, FILES)
    monkeypatch.setattr(limits, "CORPUS_MEGABYTES", 0)
    with pytest.raises(InputError, match="limit of 0 MB"):
        sources.find([tmp_path])
    monkeypatch.setattr(limits, "TRANSCRIPTS", 2)
    with pytest.raises(InputError, match="limit of 2 files"):
        sources.find([tmp_path])


def outline(name, speakers=("PAR",), text="Fine.", about=None):
    utterances = tuple(Utterance(speaker, text) for speaker in speakers)
    return who.outline(name, Transcript(Path(name).stem, utterances, about or {}))


def subjects(results):
    return " ".join(
        "?" if isinstance(rows, InputError) else "+".join(row.subject for row in rows)
        for rows in results
    )


@pytest.mark.parametrize(
    ("speakers", "expected"),
    [
        (["Doctor", "patient", "Wife"], "patient"),
        (["Interviewer 2", "Mary"], "Mary"),
        (["I", "P"], "P"),
        (["Q", "A"], "A"),
        (["Ann (interviewer)", "Pat"], "Pat"),
        (["Speaker 1"], "Speaker 1"),
        (["Speaker 1", "Speaker 2"], None),
        (["A", "B"], None),
        (["Pat", "Sam"], None),
        (["Dr Gray", "Mary"], None),
        (["Interviewer"], None),
        (["Doctor", "Wife"], None),
        (["Doctor", "Mary", "Tom"], None),
        (["Patient 1", "Patient 2"], None),
    ],
)
def test_the_participant_is_evident_or_asked_for(speakers, expected):
    (result,) = who.assign([outline("a.txt", speakers)])
    if expected:
        assert result == [Assignment(expected, "a")]
    else:
        assert all(speaker in str(result) for speaker in speakers)
        rules = Rules(participant=[speakers[-1].upper()])
        assert who.assign([outline("a.txt", speakers)], rules) == [[Assignment(speakers[-1], "a")]]


@pytest.mark.parametrize(
    "text",
    [
        "How are you? Fine. Where do you live? Here.",
        "- Cold.\n- Yes.",
        "Participant: 12\nHow are you? Fine. Do you drive? No.",
        "can you go\nno\ndo you\nno",
    ],
)
def test_an_unlabelled_dialogue_is_the_users_call(tmp_path, text):
    put(tmp_path, {"a.txt": text, "b.txt": "It was cold, you know? Very cold, you know?"})
    assert subjects(assigned(tmp_path)) == "? b"
    assert subjects(assigned(tmp_path, everyone=True)) == "a b"


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("Control/cookie/001-0.cha Control/recall/001-2.cha Dementia/002-0.cha", "001 001 002"),
        ("day1_consultation01 day1_consultation02 day2_consultation01", None),
        ("interview_01 interview_02", None),
        ("MCI_01 MCI_02 NL_01", None),
        ("adrso024 adrso025", None),
        ("01_control 01_mci", "? ?"),
        ("cc/S001 cd/S002", "S001 S002"),
        ("alice bob", None),
        ("P01_1 p01_2024-03-01 P02_cookie", "P01 P01 P02"),
        ("sub-01_ses-1 sub-01_ses-2 sub-02_ses-1", "sub-01 sub-01 sub-02"),
        ("017_cookie 017_recall_visit2 018", "017 017 018"),
        ("alice_visit1 alice_visit2 bob_visit1", "alice alice bob"),
        ("interview_01_part1 interview_01_part2", "interview_01 interview_01"),
        ("P01/visit1 P01/visit2 P02/visit1", "P01 P01 P02"),
        ("visit1/P01 visit2/P01", "P01 P01"),
        ("alice_1 alice_2 bob_1", "? ? bob_1"),
        ("alice_cookie alice_recall bob_cookie bob_recall", "? ? ? ?"),
        ("alice_smith_1 alice_smith_2", "? ?"),
        ("adler01a adler01b", "? ?"),
        ("UW2_001 UW2_002", "? ?"),
        ("visit1_P01 followup_P01", "P01 P01"),
        ("visit1_alice visit2_alice", "? ?"),
        ("2024_smith 2024_jones", "? ?"),
        ("S1_P01 S1_P02", "? ?"),
        ("clinic_2024-03-01 clinic_2024-03-02", "? ?"),
        ("trial_day1_consultation01 trial_day1_consultation02", "? ?"),
        ("visit1 visit2", "? ?"),
        ("alice/interview_01 alice/interview_02", "? ?"),
        ("alice/1 alice/2 bob/3 bob/4", "? ? ? ?"),
        ("MCI/01 NL/01", "? ?"),
        ("MCI/P01/a NL/P01/a", "? ?"),
    ],
)
def test_file_names_neither_split_nor_merge_people_silently(names, expected):
    files = [name if "." in name else f"{name}.txt" for name in names.split()]
    assert subjects(who.assign([outline(name) for name in files])) == (expected or names)


@pytest.mark.parametrize(
    "names",
    [
        ("Mary Smith baseline.docx", "Mary Smith followup.docx"),
        ("baseline Mary Smith.docx", "Follow-up Mary Smith.docx"),
        ("Mary Smith March.docx", "Mary Smith 6 months later.docx"),
        ("GMT20240301-150000_Recording.transcript.vtt", "GMT20240308-150000_Recording.vtt"),
        ("001-0.cha", "001-1_corrected.cha"),
        ("001-0.cha", "001-0 (1).cha"),
        ("P1_visit1.txt", "P01_visit2.txt"),
        ("interview_01.txt", "interview_01 copy.txt"),
    ],
)
def test_names_that_may_be_one_persons_are_asked_about(names):
    outlines = [outline(name) for name in (*names, "Tom Gray baseline.txt", "010-0.cha", "P10.txt")]
    assert subjects(who.assign(outlines)) == "? ? Tom Gray baseline 010 P10"


def test_one_name_is_not_silently_two_subjects():
    labels = {"call_1": "Mary Smith", "call_2": "mary smith", "P03_1": "Tom", "P03_2": "Tom"}
    results = who.assign([outline(f"{it}.vtt", ["Doctor", name]) for it, name in labels.items()])
    assert subjects(results) == "? ? P03 P03"
    assert '"Mary Smith" speaks in both' in str(results[0])


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("file", "x/al_1 x/al-2 bo"),
        ("prefix", "al al bo"),
        ("folder", "x x ?"),
        ("speaker", "PAR PAR PAR"),
    ],
)
def test_the_user_says_where_the_subject_comes_from(rule, expected):
    outlines = [outline(name) for name in ("x/al_1.txt", "x/al-2.txt", "bo.txt")]
    assert subjects(who.assign(outlines, Rules(subject_from=rule))) == expected


def test_several_speakers_are_never_one_subject():
    outlines = [outline(name, "AB") for name in ("x.txt", "y.txt")]
    for rule, expected in {"auto": "? ?", "file": "x A+x B y A+y B", "speaker": "A+B A+B"}.items():
        assert subjects(who.assign(outlines, Rules(everyone=True, subject_from=rule))) == expected


def test_chat_headers_describe_the_participant(tmp_path):
    files = {
        "001-0.cha": chat("*INV:\thi .", "*PAR:\tho ."),
        "002-0.cha": chat("*PAR:\tho .", participant="PAR|80|male|||Participant"),
        "003-0.cha": chat("*INV:\thi .", "*OTH:\tho ."),
    }
    first, second, silent = assigned(put(tmp_path, files))
    assert (first, second) == ([("PAR", "001")], [("PAR", "002")])
    facts = list_speakers(tmp_path).query("counts")[["age", "sex", "group"]]
    assert facts.to_numpy().tolist() == [["71", "female", "MCI"], ["80", "male", ""]]
    assert isinstance(silent, who.ParticipantError)
    put(tmp_path, {"001-1.cha": files["002-0.cha"]})
    assert subjects(assigned(tmp_path)) == "? ? 002 ?"


AUTHORS = "spkid,uttid,st,et,role,duration,asr\n1,1,0,1,Moderator,1,hi\n2,2,1,2,Participant,1,ho\n"


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (dict.fromkeys(["007_0412.csv", "007_x9.csv", "al_1.csv"], AUTHORS), "007 007 al"),
        (dict.fromkeys(["interview_01.csv", "interview_02.csv"], AUTHORS), None),
        ("subject,visit,speaker,text\n1,1,INV,a\n,,PAR,b\n1,2,PAR,c\n2,1,PAR,d\n", "1 1 2"),
        ("subject,visit,speaker,text\n,1,INV,a\n1,1,PAR,b\n,2,INV,c\n2,2,PAR,d\n", "1 2"),
        ("subject,speaker,text\n1,INV,a\n1,PAR,b\n2,PAR,c\n1,PAR,d\n", "1 2"),
        ("subject,speaker,text\n1,Al,a\n2,Bo,b\n1,Al,c\n", "1+2"),
        ("participant_id,transcript\n1,Hi.\n2,INV: Well?\n", "1 ?"),
        ("speaker_id,speaker,text\nx9,INV,a\nk7,PAR,b\n", "k7"),
        ("speaker_id,role,text\nk6,Patient,a\nk7,Patient,b\n", "k6+k7"),
        ("speaker_id,text\nSPEAKER_00,a\nSPEAKER_01,b\n", "?"),
        ("conversation,speaker,text\n1,PAR,a\n2,PAR,b\n", "? ?"),
        ("kind,text\nInterviewer,a\nParticipant,b\n", "a"),
    ],
)
def test_tables_name_their_subjects(tmp_path, files, expected):
    put(tmp_path, {"a.csv": files} if isinstance(files, str) else files)
    assert subjects(assigned(tmp_path)) == (expected or "interview_01 interview_02")


def test_the_demo_is_the_generators_and_reads_unaided():
    on_disk = {path.name: path.read_text() for path in simulate.FOLDER.iterdir()}
    assert on_disk == simulate.simulate_transcripts()
    rows = [row for (row,) in assigned(simulate.FOLDER)]
    assert Counter(row.subject for row in rows) == {f"simulated-{i:02}": 3 for i in range(1, 13)}
    listed = list_speakers(simulate.FOLDER)
    assert Counter(listed.group[listed.counts]) == {"MCI": 18, "NL": 18}


@public
def test_public_transcripts_need_no_rules():
    meetings = sources.find(sorted(PUBLIC.glob("ami/ES200[23]*")))
    outlines = [who.outline(it.name, formats.read(it)[0]) for it in meetings]
    counts = Counter(row.subject for rows in who.assign(outlines) for row in rows)
    assert list(counts.values()) == [4] * 8
    assert assigned(PUBLIC / "primock57") == [
        [Assignment("Patient", f"day1_consultation0{i}")] for i in range(1, 7)
    ]
    samples = assigned(PUBLIC / "chat_samples")
    assert [rows[0].speaker for rows in samples if isinstance(rows, list)] == ["CHI"] * 15
