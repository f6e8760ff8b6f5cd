"""The examples in the manual run as written."""

import re
import shlex
import shutil
import subprocess
import sys

import pytest

from samples import ROOT


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def test_the_python_examples_run(capsys):
    names = {}
    exec("\n".join(examples("docs/python.md", "python")), names)
    assert "gls+logistic" in capsys.readouterr().out
    assert names["harmonized"].shape[1] == 12


@pytest.mark.parametrize(
    "command",
    [*examples("README.md", "sh"), *examples("docs/command-line.md", "sh")],
    ids=lambda command: command.split()[-1],
)
def test_the_commands_run(command, tmp_path):
    shutil.copytree(ROOT / "data_demo", tmp_path / "data_demo")
    words = shlex.split(command.replace("\\\n", ""))
    subprocess.run([sys.executable, "-m", *words], cwd=tmp_path, check=True)
    assert (tmp_path / words[-1]).exists()
