"""What augmentation can and cannot add."""

from dataclasses import dataclass

import pandas as pd
from threadpoolctl import threadpool_limits

from mcidash.cohort.modalities import Modalities
from mcidash.cohort.simulate_imaging import simulate_modalities
from mcidash.crossmodal.pipeline import predict, run_stack, unseen
from mcidash.crossmodal.settings import plan
from mcidash.crossmodal.splits import labelled_rows
from mcidash.teach.lesson import NOTICEABLE, Slider, Takeaway
from mcidash.teach.population import as_cohort, divide, subject_auc

ATROPHY = Slider("How clearly MRI shows the disease", (0, 0.25, 0.5, 1, 1.5, 2, 3), 1.5)
STUDY, NEW, STUDIES = 74, 400, 6
MEASURED = "ConFusion"
WAYS = {
    "augmented": "Synthesized imaging",
    "recommended": "Imaging as a teacher",
    MEASURED: "Scanning each new subject",
}


@dataclass(frozen=True)
class Augmenting:
    modalities: Modalities  # of one of the studies
    aucs: pd.DataFrame  # (studies, pipelines), in new subjects

    @property
    def gains(self) -> pd.DataFrame:
        return self.aucs[list(WAYS)].sub(self.aucs["main"], axis=0)

    @property
    def takeaway(self) -> Takeaway:
        gains = self.gains.mean().round(2)
        effects = [f"{way} {_effect(gains[name])}." for name, way in WAYS.items()]
        helped = list(gains.index[gains >= NOTICEABLE])
        if not helped:
            finding = "Here imaging does not help, however it is used."
        elif helped == [MEASURED]:
            finding = "Only really scanning the new subjects helps."
        elif gains.idxmax() == MEASURED:
            finding = "Really scanning the new subjects helps most."
        else:
            finding = f"In these studies, {WAYS[gains.idxmax()].lower()} helps most."
        alone = f"Language alone has an AUC of {self.aucs['main'].mean():.2f}."
        return Takeaway(finding, " ".join([alone, *effects]))


def _effect(gain: float) -> str:
    if abs(gain) < NOTICEABLE:
        return "changes next to nothing"
    return f"{'adds' if gain > 0 else 'costs'} {abs(gain):.2f}"


def run(atrophy: float, shared: bool, seed: int) -> Augmenting:
    """One study's gain is largely luck, so there are several, each of its own population."""
    with threadpool_limits(1):
        found = [_study(atrophy, shared, seed * STUDIES + index) for index in range(STUDIES)]
    return Augmenting(found[0][0], pd.DataFrame([aucs for _, aucs in found]))


def _study(atrophy: float, shared: bool, seed: int) -> tuple[Modalities, dict[str, float]]:
    each = (STUDY + NEW) // 2
    language, imaging = simulate_modalities(
        both=(each, each),
        language_only=(0, 0),
        imaging_only=(0, 0),
        conversations=4,
        markers=50,
        effect=0.3,
        atrophy=atrophy,
        spread=0.7,
        shared=shared,
        seed=seed,
    )
    tables = language, imaging.filter(regex="^(subject|diagnosis|lh_.*_thickness)$")
    main, auxiliary = (divide(as_cohort(table), STUDY) for table in tables)
    study, new = map(Modalities, main, auxiliary)
    settings = plan(study, list(WAYS), splits=1, seed=seed)
    fit = run_stack(study, settings, [0]).fits[0]
    probabilities = predict(unseen(fit, settings, labelled_rows(new), new.paired_codes))
    return study, {name: subject_auc(new.main, found) for name, found in probabilities.items()}
