"""Simulated language and MRI of the same people, with a known truth."""

import numpy as np
import pandas as pd

from mcidash.cohort.demos import TRUE_REGIONS, TRUE_STRUCTURES
from mcidash.cohort.simulate import draw_conversations, draw_people
from mcidash.markers.anatomy import DESIKAN

# Invented typical volumes, there only to give the columns plausible units.
_STRUCTURES = {
    "Thalamus": 6500, "Caudate": 3400, "Putamen": 4500, "Pallidum": 1800, "Hippocampus": 3700,
    "Amygdala": 1500, "Accumbens-area": 450, "VentralDC": 3700,
}  # fmt: skip


def simulate_modalities(
    *,
    both: tuple[int, int] = (8, 8),
    language_only: tuple[int, int] = (12, 12),
    imaging_only: tuple[int, int] = (9, 18),
    conversations: int = 15,
    markers: int = 99,
    effect: float = 0.5,
    style: float = 0.43,
    atrophy: float = 1.5,
    spread: float = 0.35,
    shared: bool = True,
    seed: int = 0,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A language and an imaging table; by default, of the shape of Liu et al. (2023).

    Each count is (unimpaired, impaired). A subject's severity is 0 or 1 by diagnosis, plus noise of
    SD `spread`. It moves language as the diagnosis does in `simulate_cohort`, and shrinks the true
    regions by `atrophy` SDs. Unless it is `shared`, each modality draws that noise on its own, and
    imaging then knows nothing about language that the diagnosis does not.
    """
    rng = np.random.default_rng(seed)
    counts = np.array([both, language_only, imaging_only])
    people = draw_people(rng, counts[:, 0].sum(), counts[:, 1].sum(), conversations).assign(
        rows=conversations
    )
    impaired, group = people.diagnosis == "MCI", np.empty(len(people))
    for label in (0, 1):
        group[impaired == label] = np.repeat(range(3), counts[:, label])
    severities = impaired.to_numpy() + spread * rng.normal(size=(2, len(people)))
    scans = _scans(rng, people.age.to_numpy(), atrophy * severities[0 if shared else 1])
    imaging = pd.concat([people[["subject", "diagnosis"]], scans], axis=1)[group != 1]
    speakers = people[group != 2].reset_index(drop=True)
    language = draw_conversations(rng, speakers, severities[0][group != 2], markers, effect, style)
    return language, imaging.reset_index(drop=True)


def _scans(rng: np.random.Generator, age: np.ndarray, loss: np.ndarray) -> pd.DataFrame:
    """Each measure is the subject's overall level + the region's, on both sides + noise."""
    overall = {name: rng.normal(size=len(age)) for name in ("thickness", "volume", "fibres")}
    columns = {}

    def add(names: list[str], measure: str, typical: float, variation: float, hit: bool) -> None:
        shrinks = hit * loss * (0.4 if measure == "fibres" else 1) + 0.2 * (age - 80.7) / 4.6
        region = 0.5 * overall[measure] + 0.5 * rng.normal(size=len(age)) - shrinks
        for name in names:
            values = typical * np.exp(variation * (region + 0.7 * rng.normal(size=len(age))))
            columns[name] = (
                values.round(3) if measure == "thickness" else values.round().astype(int)
            )

    for region in DESIKAN:
        hit, sides = region in TRUE_REGIONS, ("lh", "rh")
        add([f"{h}_{region}_thickness" for h in sides], "thickness", rng.uniform(2, 3), 0.06, hit)
        add([f"{h}_{region}_volume" for h in sides], "volume", rng.uniform(1500, 12e3), 0.12, hit)
        add([f"fibres:ctx-{h}-{region}" for h in sides], "fibres", rng.uniform(2e4, 2e5), 0.25, hit)
    for structure, volume in _STRUCTURES.items():
        hit, names = structure in TRUE_STRUCTURES, [f"Left-{structure}", f"Right-{structure}"]
        add(names, "volume", volume, 0.1, hit)
        add([f"fibres:{name}" for name in names], "fibres", rng.uniform(2e4, 2e5), 0.25, hit)
    return pd.DataFrame(columns)
