"""What a model knows besides its parameters. Nothing here is about one subject."""

from pydantic import BaseModel

from mcidash.classify import CROSSMODAL
from mcidash.cohort.roles import Roles
from mcidash.evaluate.presets import Pipeline
from mcidash.evaluate.settings import Settings
from mcidash.readable import number


class Columns(BaseModel, frozen=True):
    """What to look for in a new table."""

    subject: str | None  # None: guess it from the names
    label: str | None
    markers: tuple[str, ...]
    # Only those that the pipeline reads. Each has its categories, or None if it holds numbers.
    covariates: dict[str, tuple[str, ...] | None]
    site: str | None
    sites: tuple[str, ...]
    choices: Roles = Roles()  # only those on how to read subjects and diagnoses


class ModelInfo(BaseModel, frozen=True):
    title: str
    release: str  # of mcidash
    settings: Settings  # of the one pipeline; its splits are the refits
    columns: Columns
    positive: str
    negative: str
    class_names: tuple[str, str]
    subjects: tuple[int, int]  # by label
    conversations: int
    simulated: bool
    auc: tuple[float, float, float]  # over the refits' held-out subjects: mean, low and high
    held_out_share: float
    # Of the log odds between one subject's single conversations. None if nobody had two.
    conversation_variance: float | None
    anchors: int  # subjects whose rows of the auxiliary table are among the parameters
    made_with: str | None = None

    @property
    def pipeline(self) -> Pipeline:
        return self.settings.pipelines[0]

    @property
    def summary(self) -> str:
        (unimpaired, impaired), names = self.subjects, self.class_names
        auc, low, high = (number(value, 2) for value in self.auc)
        return (
            f"{self.title}, fitted on {unimpaired + impaired:,} subjects ({impaired:,} {names[1]}, "
            f"{unimpaired:,} {names[0]}), {self.conversations:,} conversations and "
            f"{len(self.columns.markers):,} markers. Subject AUC when held out: {auc} "
            f"(95% interval {low} to {high})."
        )

    @property
    def meaning(self) -> str:
        """What its probabilities assume."""
        if is_crossmodal(self.settings):
            return (
                "A crossmodal model weighs both diagnoses equally and is not calibrated. Read its "
                "probabilities as scores that rank subjects, not as risks."
            )
        return (
            f"The probabilities assume that {self.subjects[1] / sum(self.subjects):.0%} of people "
            "are impaired, as in the training cohort. Where impairment is rarer, they are too high."
        )

    @property
    def sharing_warning(self) -> str | None:
        if not self.anchors:
            return None
        return (
            f"This model holds the imaging (auxiliary) rows of {self.anchors:,} training subjects, "
            "its anchors, rescaled and without ids. Share the file only where you may share "
            "those rows."
        )


def is_crossmodal(settings: Settings) -> bool:
    return settings.pipelines[0].classifier == CROSSMODAL.name
