"""Any harmonizer as a scikit-learn transformer that works in the markers' own units."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from mcidash.errors import InputError, listing
from mcidash.harmonize import HARMONIZERS, scaling
from mcidash.steps import Array, FitContext, OptionValue, Rows, covariate_arrays
from mcidash.training.devices import resolve_device


class Harmonizer(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Harmonize markers, keeping their units and leaving missing values missing.

    `fit` and `transform` take `X` (rows, markers), with `subjects` (rows,) and `covariates`
    (rows, covariates) as keywords. DataFrame columns are matched by name, and a DataFrame in
    gives a DataFrame out.
    """

    # With scikit-learn's metadata routing on, a Pipeline then passes these along unasked.
    __metadata_request__fit: ClassVar = {"subjects": True, "covariates": True}
    __metadata_request__transform: ClassVar = {"subjects": True, "covariates": True}

    def __init__(
        self,
        method: str = "gls",
        *,
        options: Mapping[str, OptionValue] | None = None,
        seed: int = 0,
        device: str = "auto",
    ) -> None:
        self.method = method
        self.options = options
        self.seed = seed
        self.device = device

    def fit(self, X: Any, y: Any = None, *, subjects: Any = None, covariates: Any = None) -> Self:
        _check_order(X, subjects, covariates)
        method = HARMONIZERS[self.method]
        markers, given = pd.DataFrame(X), pd.DataFrame(covariates).infer_objects()
        method.check_covariates(list(given))
        if method.needs_subjects and subjects is None:
            raise InputError(f'"{self.method}" needs each row\'s subject: pass subjects=.')
        self.columns_ = list(markers)
        self.n_features_in_ = len(self.columns_)
        if all(isinstance(name, str) for name in self.columns_):
            self.feature_names_in_ = np.array(self.columns_, dtype=object)
        given = given if method.needs_covariates else pd.DataFrame()
        self.covariates_ = {name: v.dtype.kind for name, v in covariate_arrays(given).items()}

        raw = self._rows(markers, subjects, given)
        self.scaling_ = scaling.fit(raw.x)
        device = resolve_device(self.device, needed=method.uses_torch)
        context = FitContext([np.random.default_rng(self.seed)], device)
        rows = raw.with_x(scaling.apply(self.scaling_, raw.x))
        (self.params_,) = method.fit([rows], context, self.options or {})
        return self

    def transform(self, X: Any, *, subjects: Any = None, covariates: Any = None) -> Any:
        check_is_fitted(self, "params_")
        _check_order(X, subjects, covariates)
        markers = pd.DataFrame(X)
        raw = self._rows(markers, subjects, pd.DataFrame(covariates).infer_objects())
        scaled = scaling.apply(self.scaling_, raw.x)
        harmonized = HARMONIZERS[self.method].apply(self.params_, raw.with_x(scaled))
        # Adding the change, rather than undoing the z-score, returns untouched values exactly.
        x = raw.x + (harmonized - scaled) * self.scaling_["spread"]
        if isinstance(X, pd.DataFrame):
            return pd.DataFrame(x, X.index, self.columns_)[X.columns]
        return x

    def fit_transform(
        self, X: Any, y: Any = None, *, subjects: Any = None, covariates: Any = None
    ) -> Any:
        self.fit(X, y, subjects=subjects, covariates=covariates)
        return self.transform(X, subjects=subjects, covariates=covariates)

    def _rows(self, markers: pd.DataFrame, subjects: Any, covariates: pd.DataFrame) -> Rows:
        missing = [name for name in self.columns_ if name not in markers]
        unexpected = markers.columns.difference(self.columns_)
        if missing or len(unexpected):
            raise InputError(
                f"The markers differ from the fitted ones. Missing: {listing(missing) or 'none'}. "
                f"Unexpected: {listing(unexpected) or 'none'}."
            )
        try:
            x = markers[self.columns_].to_numpy(np.float64, na_value=np.nan)
        except ValueError as error:
            raise InputError(f"The markers must be numbers: {error}.") from error
        if np.isinf(x).any():
            raise InputError("The markers hold an infinite value.")
        who = np.arange(len(x)) if subjects is None else pd.factorize(pd.Series(subjects), True)[0]
        arrays = self._covariates(covariates)
        if any(len(values) != len(x) for values in (who, *arrays.values())):
            raise InputError(f"Subjects and covariates need one entry for each of {len(x)} rows.")
        return Rows(x, who, arrays)

    def _covariates(self, covariates: pd.DataFrame) -> dict[str, Array]:
        if missing := [name for name in self.covariates_ if name not in covariates]:
            raise InputError(f"The covariates {listing(missing)} are missing.")
        arrays = covariate_arrays(covariates[list(self.covariates_)])
        for name, kind in self.covariates_.items():
            if covariates[name].isna().all():
                arrays[name] = np.full(len(covariates), "" if kind == "U" else np.nan)
            elif arrays[name].dtype.kind != kind:
                fitted = "text" if kind == "U" else "numbers"
                raise InputError(f'The covariate "{name}" held {fitted} when fitted, and now not.')
        return arrays


def _check_order(*given: Any) -> None:
    """Rows match by position, so the same row labels in another order are surely a mistake."""
    indexes = [part.index for part in given if isinstance(part, pd.Series | pd.DataFrame)]
    for first, second in pairwise(indexes):
        if not first.equals(second) and set(first) == set(second):
            raise InputError("X, subjects and covariates must have their rows in the same order.")
