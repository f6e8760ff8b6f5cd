"""The examples in the manual run as written."""

import re
import shlex
import shutil

import pytest

from samples import ROOT, run


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def test_the_python_examples_run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(examples("docs/models.md", "python")), {})
    assert "sensitivity" in capsys.readouterr().out
    names = {}
    exec("\n".join(examples("docs/python.md", "python")), names)
    assert "gls+logistic" in capsys.readouterr().out
    assert names["harmonized"].shape[1] == 12


@pytest.mark.parametrize(
    "commands",
    [
        commands
        for page in ("README.md", "docs/command-line.md", "docs/models.md")
        for commands in examples(page, "sh")
    ],
    ids=lambda commands: commands.split()[-1],
)
def test_the_commands_run(commands, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "data_demo", tmp_path / "data_demo")
    monkeypatch.chdir(tmp_path)
    for command in commands.replace("\\\n", "").splitlines():
        program, *words = shlex.split(command)
        assert (program, run(*words)) == ("mcidash", 0)
        assert (tmp_path / words[-1]).exists()


@pytest.mark.usefixtures("parser")
def test_the_examples_with_transcripts_run(tmp_path, monkeypatch):
    (commands,) = examples("docs/transcripts.md", "sh")
    test_the_commands_run(commands, tmp_path, monkeypatch)
    names = {}
    exec("\n".join(examples("docs/transcripts.md", "python")), names)
    assert names["cohort"].markers.shape == (36, 141)
