"""Every speed ratio of training, the other steps and the dashboard, on one fresh cohort."""

from benchmarks import cohorts, pages, steps, training

PARTS = ["training", "steps", "pages"]

parser = cohorts.parser(__doc__)
parser.add_argument("--only", choices=PARTS, action="append", help="repeatable")
parser.add_argument("--baseline", default="../shared/baseline/plain_loop.py")
parser.add_argument("--baseline-splits", type=int, default=3)
parser.add_argument("--splits", type=int, default=100, help="of training")
parser.add_argument("--device", action="append", help="repeatable; default: cpu")
given = parser.parse_args()

with cohorts.written(given.size, given.seed) as table:
    for part in given.only or PARTS:
        if part == "training":
            devices = given.device or ["cpu"]
            training.measure(table, given.baseline, given.baseline_splits, given.splits, devices)
        else:
            {"steps": steps, "pages": pages}[part].measure(table)
