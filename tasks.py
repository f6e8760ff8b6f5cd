"""Create the environment if need be, then open the dashboard or run the checks.

python tasks.py run [mcidash's options]
python tasks.py test [pytest's options]
python tasks.py install
"""

import hashlib
import os
import subprocess
import sys
import venv
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")


def call(program: str, *arguments: str) -> None:
    if status := subprocess.call([str(PROGRAMS / program), *arguments], cwd=ROOT):
        sys.exit(status)


def install(requirements: str) -> None:
    """Does nothing when the files that list the packages are as they were last time."""
    lists = [ROOT / "pyproject.toml", *sorted(ROOT.glob("requirements*.txt"))]
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in lists)).hexdigest()
    stamp = ENVIRONMENT / f"{requirements}.installed"
    if stamp.is_file() and stamp.read_text() == digest:
        return
    print(f"Installing into {ENVIRONMENT}. The first time takes a few minutes.", flush=True)
    if not list(PROGRAMS.glob("pip*")):
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    call("python", "-m", "pip", "install", "--quiet", "--no-compile", "-r", requirements, "-e", ".")
    stamp.write_text(digest)


def main(task: str = "", *arguments: str) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("mcidash needs Python 3.11 or later.")
    if task == "run":
        install("requirements.txt")
        with suppress(KeyboardInterrupt):
            call("mcidash", *arguments)
    elif task == "install":
        install("requirements-dev.txt")
    elif task == "test":
        install("requirements-dev.txt")
        call("ruff", "check")
        call("ruff", "format", "--check")
        call("lint-imports", "--no-logo")
        os.environ["OMP_NUM_THREADS"] = "1"  # the two workers have a core each
        with subprocess.Popen([PROGRAMS / "mypy"], cwd=ROOT) as mypy:  # while pytest starts up
            call("pytest", "--numprocesses=2", "--dist=worksteal", *arguments)
        sys.exit(mypy.returncode)
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    main(*sys.argv[1:])
