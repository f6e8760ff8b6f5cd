"""A random-effects model: row = diagnosis effect + subject's offset + noise.

A subject's offset is estimated from their own rows, with no label, and subtracted, except for the
part that looks like the diagnosis: row − offset + score × difference between the diagnoses.
"""

from collections.abc import Sequence

import numpy as np

from mcidash.fitting import squash, stacking
from mcidash.fitting.discriminant import Discriminants
from mcidash.fitting.subjects import BySubject
from mcidash.steps import Array, FitContext, Params, Rows, Sums


def fit(stack: Sequence[Rows], context: FitContext) -> list[Params]:
    return [_fit_one(rows) for rows in stack]


def apply(params: Params, rows: Rows) -> Array:
    subjects = BySubject(rows.subject)
    if "weights" not in params:
        return _subtract(params, rows, subjects, np.zeros(len(subjects.sizes)))
    scores = subjects.mean(squash.apply(params, rows.x)) @ params["weights"] - params["zero"]
    return _subtract(params, rows, subjects, scores)


def apply_to_training(params: Params, rows: Rows) -> Array:
    """Training subjects keep the score that weights fitted without them gave them.

    With their own weights they would look far better separated than any new subject.
    """
    return _subtract(params, rows, BySubject(rows.subject), params["training_scores"])


def as_sums(params: Params, rows: Rows, reader: Array) -> Sums:
    subjects = BySubject(rows.subject)
    unscored = _subtract(params, rows, subjects, np.zeros(len(subjects.sizes)))
    means = subjects.mean(squash.apply(params, rows.x))[subjects.who]
    restored = params["difference"] * (1 - _share_left(params, subjects.sizes[:, None])) @ reader
    gain, zero = restored[subjects.who].astype(reader.dtype), params["zero"].item()
    score = means.astype(reader.dtype), params["weights"][:, None].astype(reader.dtype)
    return Sums([(unscored, reader), score], lambda s: s[..., :-1] + (s[..., -1:] - zero) * gain)


def _subtract(params: Params, rows: Rows, subjects: BySubject, scores: Array) -> Array:
    style = subjects.mean(rows.x) - params["centre"] - scores[..., None] * params["difference"]
    removed = style * (1 - _share_left(params, subjects.sizes[:, None]))
    return rows.x - removed.astype(np.float32)[..., subjects.who, :]


def _share_left(params: Params, rows: Array) -> Array:
    """How much of each subject's mean stays: (subjects, markers).

    The usual estimate leaves the share that is probably noise, and so does this for a single row.
    But that remainder still names the subject, so it falls fast with further rows. With more
    markers than subjects a classifier could learn them by heart from it, and none is left.
    """
    share = (1 + params["ratio"] * rows) ** -rows.astype(float)
    return np.where((rows > 1) & params["ratio"].any(), share * params["leeway"], share)


def _fit_one(rows: Rows) -> Params:
    subjects = BySubject(rows.subject)
    means = subjects.mean(rows.x)
    deviations = subjects.deviations(rows.x, means)
    within = np.square(deviations).sum(axis=0, dtype=np.float64)
    between = np.maximum(means.var(axis=0, ddof=1) - within * np.mean(1 / subjects.sizes), 0)
    # With one row for everyone, an offset cannot be told from noise, and none is subtracted.
    ratio = between / np.maximum(within, 1e-12) if len(deviations) else np.zeros_like(between)
    params = {"centre": means.mean(axis=0), "ratio": ratio}
    params["leeway"] = np.array([max(0, 1 - len(ratio) / len(means))])
    if rows.label is None:  # all of an offset is style
        return params | {
            "difference": np.zeros(len(ratio)),
            "training_scores": np.zeros(len(means)),
        }
    label = rows.label[subjects.first]
    contrast = label / label.sum() - (1 - label) / (1 - label).sum()
    return params | {"difference": contrast @ means} | _fit_score(rows.x, subjects, label, contrast)


def _fit_score(x: Array, subjects: BySubject, label: Array, contrast: Array) -> Params:
    """How impaired a subject looks, in units of the training subjects' difference."""
    params = squash.fit(x)
    x = squash.apply(params, x)
    means = subjects.mean(x)
    discriminants = Discriminants(means, subjects.deviations(x, means), label)

    separate = discriminants.unseen_scores()
    blend = stacking.fit(separate, separate[:, :0], label)["blend"]
    centre, directions = discriminants.fit(np.ones(len(label), bool))
    weights = directions @ blend
    seen, unseen = (means - centre) @ weights, separate @ blend
    unit = contrast @ seen or 1
    return params | {
        "weights": weights / unit,
        "zero": centre[None] @ weights / unit,
        "training_scores": _keep_sign(unseen, seen, contrast) / unit,
    }


def _keep_sign(unseen: Array, seen: Array, contrast: Array) -> Array:
    """Mix in just enough of the seen scores to put the impaired one standard error higher.

    A weak signal can come out reversed by chance, and a classifier would learn it upside down.
    """
    gap, least = contrast @ unseen, unseen.std() * np.linalg.norm(contrast)
    if gap >= least:
        return unseen
    return unseen + (seen - unseen) * min(1, (least - gap) / max(contrast @ seen - gap, 1e-12))
