"""Any harmonizer as a scikit-learn transformer that works in the markers' own units."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from mcidash.cohort.values import as_text
from mcidash.errors import InputError, listing
from mcidash.fitting import scaling
from mcidash.harmonize import HARMONIZERS
from mcidash.steps import Array, FitContext, OptionValue, Params, Rows, covariate_arrays
from mcidash.training.devices import resolve_device


class Harmonizer(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Harmonize markers, keeping their units and leaving missing values missing.

    `fit` and `transform` take `X` (rows, markers), with `subjects` (rows,), `covariates`
    (rows, covariates) and `sites` (rows,) as keywords. DataFrame columns are matched by name, and
    a DataFrame in gives a DataFrame out, with its columns in the fitted order.
    """

    # With scikit-learn's metadata routing on, a Pipeline then passes these along unasked.
    __metadata_request__fit: ClassVar = {"subjects": True, "covariates": True, "sites": True}
    __metadata_request__transform: ClassVar = {"subjects": True, "covariates": True, "sites": True}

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

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def fit(
        self,
        X: Any,
        y: Any = None,
        *,
        subjects: Any = None,
        covariates: Any = None,
        sites: Any = None,
    ) -> Self:
        _check_order(X, y, subjects, covariates, sites)
        method = HARMONIZERS[self.method]
        markers, given = pd.DataFrame(X), pd.DataFrame(covariates).infer_objects()
        if markers.empty:
            raise InputError("There are no markers, or no rows, to fit on.")
        method.check_columns(list(given), sites is not None)
        if method.needs_subjects and subjects is None:
            raise InputError(f'"{self.method}" needs each row\'s subject: pass subjects=.')
        self.columns_ = list(markers)
        self.n_features_in_ = len(self.columns_)
        self.__dict__.pop("feature_names_in_", None)  # those of an earlier fit
        if all(isinstance(name, str) for name in self.columns_):
            self.feature_names_in_ = np.array(self.columns_, dtype=object)
        read = given[list(method.against or ())] if method.covariates == "unused" else given
        kinds = {name: values.dtype.kind for name, values in covariate_arrays(read).items()}
        self.covariates_ = {} if method.covariates == "unused" else kinds

        raw = self._rows(markers, subjects, _covariates(given, kinds), sites)
        if method.needs_labels:
            raw = replace(raw, label=self._labels(y, raw.subject))
        self.scaling_ = scaling.fit(raw.x)
        device = resolve_device(self.device, int(method.uses_torch), raw.x.shape)
        context = FitContext([np.random.default_rng(self.seed)], device)
        rows = raw.with_x(scaling.apply(self.scaling_, raw.x))
        (self.params_,) = method.fit([rows], context, self.options or {})
        return self

    def transform(
        self, X: Any, *, subjects: Any = None, covariates: Any = None, sites: Any = None
    ) -> Any:
        check_is_fitted(self, "params_")
        return self._harmonize(HARMONIZERS[self.method].apply, X, subjects, covariates, sites)

    def fit_transform(
        self,
        X: Any,
        y: Any = None,
        *,
        subjects: Any = None,
        covariates: Any = None,
        sites: Any = None,
    ) -> Any:
        """For `mixed` this is cross-fitted, and so differs from `fit` followed by `transform`."""
        self.fit(X, y, subjects=subjects, covariates=covariates, sites=sites)
        apply = HARMONIZERS[self.method].apply_to_training
        return self._harmonize(apply, X, subjects, covariates, sites)

    def _harmonize(
        self,
        apply: Callable[[Params, Rows], Array],
        X: Any,
        subjects: Any,
        covariates: Any,
        sites: Any,
    ) -> Any:
        _check_order(X, subjects, covariates, sites)
        method, markers = HARMONIZERS[self.method], pd.DataFrame(X)
        if method.pools_rows and subjects is None:
            raise InputError(f'"{self.method}" needs each row\'s subject: pass subjects=.')
        if method.needs_site and sites is None:
            raise InputError(f'"{self.method}" needs each row\'s site: pass sites=.')
        arrays = _covariates(pd.DataFrame(covariates).infer_objects(), self.covariates_)
        raw = self._rows(markers, subjects, arrays, sites)
        scaled = scaling.apply(self.scaling_, raw.x)
        harmonized = apply(self.params_, raw.with_x(scaled))
        # Adding the change, rather than undoing the z-score, returns untouched values exactly.
        x = raw.x + (harmonized - scaled) * self.scaling_["spread"]
        # In the order of `get_feature_names_out`, from which `set_output` renames the columns.
        return pd.DataFrame(x, X.index, self.columns_) if isinstance(X, pd.DataFrame) else x

    def _labels(self, y: Any, subject: Array) -> Array:
        label = pd.factorize(pd.Series(y), sort=True)[0].astype(np.int64)
        if len(label) != len(subject) or set(label) != {0, 1}:
            raise InputError(f'"{self.method}" needs y: one of two diagnoses for every row.')
        pairs = np.unique(np.column_stack([subject, label]), axis=0)
        if len(pairs) > len(set(subject)) or np.bincount(pairs[:, 1]).min() < 2:
            raise InputError("Each subject needs one diagnosis, and each diagnosis two subjects.")
        return label

    def _rows(
        self, markers: pd.DataFrame, subjects: Any, covariates: dict[str, Array], sites: Any
    ) -> Rows:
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
        if (who < 0).any():
            raise InputError("A row's subject is blank.")
        # As text, so that site 1 stays site 1 where a blank has turned it into 1.0.
        site = None if sites is None else as_text(pd.Series(sites)).fillna("").to_numpy(dtype=str)
        if any(v is not None and len(v) != len(x) for v in (who, site, *covariates.values())):
            raise InputError(
                f"Subjects, covariates and sites need one entry for each of {len(x)} rows."
            )
        return Rows(x, who, covariates, site=site)


def _covariates(covariates: pd.DataFrame, kinds: Mapping[str, str]) -> dict[str, Array]:
    if missing := [name for name in kinds if name not in covariates]:
        raise InputError(f"The covariates {listing(missing)} are missing.")
    arrays = covariate_arrays(covariates[list(kinds)])
    for name, kind in kinds.items():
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
            raise InputError(
                "X, y, subjects, covariates and sites must have their rows in the same order."
            )
