"""Each command's time and memory, and the pages' waits, as rows, subjects or markers grow."""

import os
import shutil
from contextlib import chdir
from pathlib import Path

import pandas as pd
from playwright.sync_api import sync_playwright

from benchmarks import cohorts, pages
from benchmarks.commands import MCIDASH, timed
from mcidash.cohort.read import read_table
from mcidash.store.files import new_id
from mcidash.store.origin import InputFile
from mcidash.store.study import Study
from tests import dashboard

ROLES = "--subject subject --label diagnosis --positive MCI --covariates age,sex,education"
_BOTH = "--harmonizer none --harmonizer mixed"
COMMANDS = {
    "evaluate": f"evaluate cohort.csv {ROLES} --splits {{splits}} --out plain",
    "evaluate, networks": f"evaluate cohort.csv {ROLES} --harmonizer deep --classifier mlp "
    "--splits 2 --out networks",
    "evaluate --inspect": f"evaluate cohort.csv {ROLES} {_BOTH} --splits 4 --inspect --out full",
    "report": "report full --out report.html",
    "harmonize": f"harmonize cohort.csv {ROLES} --harmonizer mixed --out harmonized.csv",
    "fit": f"fit cohort.csv {ROLES} --out model",
    "predict": "predict model cohort.csv --out predicted.csv",
    "crossmodal": f"crossmodal cohort.csv second.csv {ROLES} --splits 2 --out crossmodal",
}


def write_second(table: Path) -> None:
    """A stand-in for imaging: each subject's means of twenty markers."""
    last = pd.read_csv(table, nrows=0).columns[-20:]
    means = pd.read_csv(table, usecols=["subject", *last]).groupby("subject").mean()
    means.add_prefix("second ").to_csv(table.with_name("second.csv"))


def walk(table: Path) -> None:
    os.environ["MCIDASH_HOME"] = str(table.parent / "home")
    study = Study.create(InputFile(name=table.name), read_table(table))
    study.set_roles(study.info().roles, confirmed=True)
    shutil.copytree(table.parent / "full/run", study.folder / "runs" / new_id())
    command = [dashboard.MCIDASH, "--no-browser", "--port"]
    with sync_playwright() as playwright, dashboard.serving(command, table.parent) as (url, server):
        page = dashboard.launch_browser(playwright).new_page()
        page.set_default_timeout(600_000)
        page.goto(f"{url}/Summary?study={study.id}")
        page.get_by_text("How well each pipeline").wait_for()
        pages.walk(page, "first time")
        print(f"The server then holds {server.memory_info().rss / 1e9:.2f} GB", flush=True)


def main() -> None:
    parser = cohorts.seeded(__doc__)
    parser.add_argument("--size", choices=cohorts.SIZES, action="append", help="repeatable")
    parser.add_argument("--splits", type=int, default=20, help="of the first command")
    given, first = parser.parse_args(), dict[str, tuple[float, float]]()
    for size in given.size or ["paper", "long", "many", "wide"]:
        with cohorts.written(size, given.seed) as table, chdir(table.parent):
            write_second(table)
            for name, command in COMMANDS.items():
                seconds, gigabytes = timed(*MCIDASH, *command.format(splits=given.splits).split())
                base = first.setdefault(name, (seconds, gigabytes))
                print(
                    f"{name:<20}{seconds:7.1f} s {seconds / base[0]:5.1f}× "
                    f"{gigabytes:5.2f} GB {gigabytes / base[1]:4.1f}×",
                    flush=True,
                )
            walk(table)


if __name__ == "__main__":
    main()
