"""Algorithm 1 of Liu et al. (2023) in plain scikit-learn, with batched predictions."""

import numpy as np
import pandas as pd
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import StandardScaler

from mcidash.steps import Array


def subject_auc(
    language: pd.DataFrame, imaging: pd.DataFrame, label: pd.Series, held: Array, seed: int
) -> float:
    """The tables of markers and the labels are indexed by subject. Imaging has one row for each."""
    rng = np.random.default_rng(seed)
    train, test, scans = language.drop(held), language.loc[held], imaging.drop(held)
    y, y_scans = label[train.index].to_numpy(), label[scans.index].to_numpy()
    scaler = StandardScaler().fit(train)
    x, x_test = scaler.transform(train), scaler.transform(test)
    kept = _stable(x, y, 112, rng)
    x, x_test, anchors = x[:, kept], x_test[:, kept], StandardScaler().fit_transform(scans)
    anchors = anchors[:, _stable(anchors, y_scans, 56, rng)]

    own = scans.index.get_indexer(train.index)
    rows = np.flatnonzero(own >= 0)
    others = [rng.choice(np.flatnonzero(y_scans != y[row])) for row in rows]
    pairs = np.hstack([np.tile(x[rows], (2, 1)), anchors[[*own[rows], *others]]])
    aligner = GradientBoostingClassifier(random_state=seed).fit(pairs, np.repeat([1, 0], len(rows)))

    def augmented(x: Array, own: Array) -> Array:
        every = np.hstack([np.repeat(x, len(anchors), axis=0), np.tile(anchors, (len(x), 1))])
        scores = aligner.predict_proba(every)[:, 1].reshape(len(x), -1)
        scores[(scores <= 0.5) | (own[:, None] == np.arange(len(anchors)))] = 0
        scores[scores < np.sort(scores)[:, [-15]]] = 0
        scores[~scores.any(axis=1)] = 1
        return np.hstack([x, scores @ anchors / scores.sum(axis=1, keepdims=True)])

    detector = LogisticRegression(C=0.05, l1_ratio=0.5, solver="saga", max_iter=1000, tol=1e-3)
    detector.fit(augmented(x, own), y)
    scores = detector.predict_proba(augmented(x_test, np.full(len(x_test), -1)))[:, 1]
    by_subject = pd.Series(scores, test.index).groupby(level=0).mean()
    return float(roc_auc_score(label[by_subject.index], by_subject))


def _stable(x: Array, y: Array, most: int, rng: np.random.Generator) -> Array:
    if x.shape[1] <= most:
        return np.arange(x.shape[1])
    counts = np.zeros(x.shape[1])
    for _ in range(50):
        half = np.concatenate([rng.permutation(np.flatnonzero(y == k))[::2] for k in (0, 1)])
        lasso = LogisticRegression(l1_ratio=1, solver="liblinear").fit(x[half], y[half])
        counts += lasso.coef_[0] != 0
    return np.argsort(-counts)[:most]
