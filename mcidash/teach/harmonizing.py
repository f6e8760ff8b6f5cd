"""What each harmonizer does to the nuisance that it is meant for."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from mcidash.cohort.cohort import Cohort
from mcidash.evaluate.evaluation import evaluate
from mcidash.evaluate.splits import all_rows, stream
from mcidash.fitting.discriminant import principal_axes
from mcidash.harmonize import HARMONIZERS
from mcidash.steps import HISTORY, Array, Rows
from mcidash.teach import guessing
from mcidash.teach.lesson import Slider, Takeaway
from mcidash.teach.population import divide, place, predict, simulate, subject_auc

PUBLISHED = "deep-paper"
EPOCHS = Slider("Training time, in epochs", (1, 5, 10, 15, 20, 30, 40, 50, 60), 60)
STRENGTHS = {
    nuisance: Slider(f"Strength of {what}", (0, 0.25, 0.5, 0.75, 1, 1.5, 2), 1)
    for nuisance, what in (
        ("speaker", "speaker differences"),
        ("site", "site differences"),
        ("age group", "the effect of age"),
    )
}
STUDY, NEW = 50, 200
_OLDER = 81
_CLEAR = 0.1  # a smaller difference between shares of right guesses can be luck


class View(NamedTuple):
    """The new subjects' conversations, before or after harmonizing."""

    x: pd.DataFrame  # z-scores
    guessed: float  # the share whose nuisance a fresh classifier names
    auc: float

    @property
    def one_direction(self) -> float:
        """The largest share of the variance that lies along a single line."""
        squares = principal_axes((self.x - self.x.mean()).to_numpy())[0]
        return float(squares[0] / squares.sum())


@dataclass(frozen=True)
class Harmonizing:
    cohort: Cohort  # the new subjects
    harmonizer: str
    group: Array  # each row's speaker, site or age group
    before: View
    after: View
    chance: float
    history: Array  # a network's mean squared change of the training rows, in each epoch

    @property
    def change(self) -> float:
        return float(np.square(self.after.x - self.before.x).mean(axis=None))

    @property
    def erasing(self) -> float:
        """The change of setting every marker to its training mean."""
        return float(np.square(self.before.x).mean(axis=None))

    @property
    def blown_up(self) -> bool:
        return self.change > 2 * self.erasing

    @property
    def takeaway(self) -> Takeaway:
        before, after, nuisance = self.before, self.after, nuisance_of(self.harmonizer)
        auc = f"The AUC of the diagnosis goes from {before.auc:.2f} to {after.auc:.2f}."
        if self.harmonizer == PUBLISHED:
            ratio = self.change / self.erasing
            verdict = "The markers have blown up" if self.blown_up else "No blow-up yet"
            return Takeaway(
                f"{verdict}: the change is {ratio:.1f} times that of erasing them all.",
                f"{after.one_direction:.0%} of their variation lies along one line, against "
                f"{before.one_direction:.0%} before. The speaker is named {after.guessed:.0%} of "
                f"the time, against {before.guessed:.0%}. {auc}",
            )
        if not self.change:
            finding = "Nothing changes. This is the “before” of every comparison."
        elif before.guessed < self.chance + _CLEAR:
            finding = f"There was little trace of the {nuisance} to remove."
        elif after.guessed > before.guessed - _CLEAR:
            finding = f"The {nuisance} is not clearly harder to guess."
        elif after.guessed < self.chance + _CLEAR:
            finding = f"Little trace of the {nuisance} is left."
        else:
            finding = f"The {nuisance} is harder to guess, but still shows."
        return Takeaway(
            finding,
            f"The {nuisance} is named for {before.guessed:.0%} of conversations before and "
            f"{after.guessed:.0%} after; blind guessing scores {self.chance:.0%}. {auc}",
        )


def nuisance_of(harmonizer: str) -> str:
    method = HARMONIZERS[harmonizer]
    if method.needs_site:
        return "site"
    return "age group" if method.covariates == "needed" else "speaker"


def slider_of(harmonizer: str) -> Slider:
    return EPOCHS if harmonizer == PUBLISHED else STRENGTHS[nuisance_of(harmonizer)]


def run(harmonizer: str, position: float, seed: int) -> Harmonizing:
    """`position` is that of the harmonizer's slider."""
    nuisance, options = nuisance_of(harmonizer), {}
    if harmonizer == PUBLISHED:
        options, position = {harmonizer: {"epochs": position}}, STRENGTHS[nuisance].start
    study, new = divide(_population(nuisance, position, seed), STUDY)
    names = ["none", harmonizer]
    result = evaluate(study, names, splits=1, seed=seed, device="cpu", options=options)
    fit, group, probabilities = result.fits[0], _groups(new, nuisance), predict(result, new)

    def harmonized(rows: Rows) -> Rows:
        return fit.harmonize(harmonizer, fit.scale(rows))

    views = [fit.scale, harmonized]
    if nuisance == "speaker":
        guessed = guessing.speakers(new, views, seed)
    else:
        guessed = guessing.groups(new, group, views, seed)
    before, after = (
        View(
            pd.DataFrame(view(all_rows(new)).x, columns=new.markers.columns),
            share,
            subject_auc(new, probabilities[f"{name}+logistic"]),
        )
        for name, view, share in zip(names, views, guessed.shares, strict=True)
    )
    history = fit.steps[f"harmonizer:{harmonizer}"].get(f"{HISTORY}change", np.empty(0))
    return Harmonizing(new, harmonizer, group, before, after, guessed.chance, history)


def _population(nuisance: str, strength: float, seed: int) -> Cohort:
    """Age or site moves every marker up or down, by `strength` times the day-to-day SD."""
    style = strength if nuisance == "speaker" else 0.43
    cohort = simulate(
        seed, subjects=STUDY + NEW, conversations=16, markers=30, effect=0.6, style=style
    )
    if nuisance == "speaker":
        return cohort
    if nuisance == "site":
        second = place(cohort) // 2 % 2 == 1  # so that each site has as many of each diagnosis
        sites = cohort.attributes.assign(site=np.where(second, "Site B", "Site A"))
        cohort, dose = replace(cohort, attributes=sites, site="site"), 2 * second - 1
    else:
        age = cohort.attributes.age
        dose = (age - age.mean()) / age.std()
    x = cohort.markers
    noise = (x - x.groupby(cohort.subject_codes).transform("mean")).std().to_numpy()
    signs = stream(seed, 0, nuisance).choice([-1, 1], len(noise))
    return replace(cohort, markers=x + strength * np.outer(dose, signs * noise))


def _groups(cohort: Cohort, nuisance: str) -> Array:
    if nuisance == "age group":
        return np.where(cohort.attributes.age < _OLDER, f"Under {_OLDER}", f"{_OLDER} or older")
    return cohort.attributes.site.to_numpy(str) if nuisance == "site" else place(cohort)
