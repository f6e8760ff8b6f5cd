"""What harmonizers and classifiers have in common.

A method is a module with two functions:

    fit(stack: Sequence[Rows], context: FitContext, **options) -> list[Params]
    apply(params: Params, rows: Rows) -> array

`fit` gets the training rows of several splits at once and returns parameters for each. `apply`
returns harmonized markers (..., rows, markers) or probabilities of impairment (..., rows).
A harmonizer whose training rows would look unlike new ones also has `apply_to_training`, which is
given the very rows that it was fitted on.

For importance and SHAP values, an additive classifier has `shares(params, rows, average)`, which
gives the log-odds of the `average` rows (rows,) and each marker's share of the rest. A classifier
of rows has `split(params)`, which gives the weights (markers, sums) through which it reads the
markers, and the function from (..., sums) to log-odds. A harmonizer that is not additive may have
`as_sums`; without it, explaining takes time in proportion to the square of the markers.
"""

import csv
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib import import_module
from io import StringIO
from threading import Event
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from mcidash.errors import InputError, listing

Array = NDArray[Any]
Params = dict[str, Array]  # plain arrays, so that a fit can be stored without pickle
OptionValue = bool | int | float
HISTORY = "history."  # starts the name of a parameter that holds a loss's mean in each epoch


@dataclass(frozen=True)
class Rows:
    """The conversations that a step sees."""

    x: Array  # (rows, markers). In `apply`, leading axes may hold variants of the same rows.
    subject: Array  # (rows,) integer codes
    covariates: Mapping[str, Array]  # each (rows,): floats with NaN, or text with "" for blank
    label: Array | None = None  # (rows,), and only ever for training rows
    site: Array | None = None  # (rows,) text, with "" for blank

    def with_x(self, x: Array) -> "Rows":
        return replace(self, x=x)

    def take(self, which: Array) -> "Rows":
        """Some of the rows, without their labels."""
        covariates = {name: values[which] for name, values in self.covariates.items()}
        site = None if self.site is None else self.site[which]
        return Rows(self.x[which], self.subject[which], covariates, site=site)


@dataclass(frozen=True)
class Sums:
    """A function of the markers, as `finish` of each part's cells @ weights, side by side."""

    # Cells (rows, markers), where a column depends on that marker alone; weights (markers, sums).
    parts: list[tuple[Array, Array]]
    finish: Callable[[Array], Array]  # takes (..., rows, sums)


@dataclass(frozen=True)
class FitContext:
    rngs: Sequence[np.random.Generator]  # one per member of the stack
    device: str = "cpu"
    stop: Event = field(default_factory=Event)  # once set, long fits give up


@dataclass(frozen=True)
class Option:
    """A setting of a method. The default's type is the option's."""

    name: str
    title: str
    default: OptionValue
    explanation: str
    low: float = 0
    high: float = 1


@dataclass(frozen=True)
class Method:
    """A registry entry. Its module, and torch with it, loads only when the method is used."""

    name: str
    title: str
    explanation: str
    module: str
    options: tuple[Option, ...] = ()
    formally: str = field(kw_only=True)  # what a paper's methods would say that it was
    fixed: Mapping[str, object] = field(default_factory=dict)  # further arguments of `fit`
    uses_torch: bool = False
    covariates: Literal["unused", "optional", "needed"] = "unused"
    needs_site: bool = False
    needs_labels: bool = False
    pools_rows: bool = False  # a row's result depends on the other rows of its subject
    # A harmonizer that only shifts and scales each marker, or a classifier that sums over them.
    additive: bool = False
    # The covariates that an adversarial harmonizer hides. With none, it hides the subject.
    against: tuple[str, ...] | None = None

    @property
    def full_title(self) -> str:
        return self.title + (f" (hiding {', '.join(self.against)})" if self.against else "")

    @property
    def needs_subjects(self) -> bool:
        return self.pools_rows or self.against == ()

    def resolve(self, given: Mapping[str, OptionValue]) -> dict[str, OptionValue]:
        """Every option's value, checked."""
        names = [option.name for option in self.options]
        if unknown := [name for name in given if name not in names]:
            raise InputError(
                f'"{self.name}" has no option {listing(unknown)}. '
                f"Its options: {listing(names) or 'none'}."
            )
        values = {}
        for option in self.options:
            value, kind = given.get(option.name, option.default), type(option.default)
            if not option.low <= value <= option.high or kind(value) != value:
                span = f"from {option.low:g} to {option.high:g}"
                wanted = {bool: "true or false", int: f"a whole number {span}"}.get(kind, span)
                raise InputError(f'The option "{self.name}.{option.name}" must be {wanted}.')
            values[option.name] = kind(value)
        return values

    def check_columns(self, covariates: Sequence[str], has_site: bool) -> None:
        if self.covariates == "needed" and not covariates:
            raise InputError(f'"{self.name}" needs at least one covariate, such as age or sex.')
        if missing := [name for name in self.against or () if name not in covariates]:
            raise InputError(
                f'"{self.name}" can hide only covariates, and {listing(missing)} is not among '
                f"them: {listing(covariates) or 'there are none'}."
            )
        if self.needs_site and not has_site:
            raise InputError(f'"{self.name}" needs a column of sites or scanners.')

    def fit(
        self, stack: Sequence[Rows], context: FitContext, options: Mapping[str, OptionValue]
    ) -> list[Params]:
        against = {} if self.against is None else {"against": self.against}
        arguments = {**self.fixed, **against, **self.resolve(options)}
        return import_module(self.module).fit(stack, context, **arguments)

    def apply(self, params: Params, rows: Rows) -> Array:
        return import_module(self.module).apply(params, rows)

    def split(self, params: Params) -> tuple[Array, Callable[[Array], Array]]:
        return import_module(self.module).split(params)

    def as_sums(self, params: Params, rows: Rows, reader: Array) -> Sums:
        """The harmonized markers @ `reader`."""
        if self.additive:
            return Sums([(self.apply(params, rows), reader)], lambda sums: sums)
        if params and (own := getattr(import_module(self.module), "as_sums", None)):
            return own(params, rows, reader)
        each = np.eye(len(reader), dtype=np.float32)
        return Sums([(rows.x, each)], lambda x: self.apply(params, rows.with_x(x)) @ reader)

    def shares(self, params: Params, rows: Rows, average: Rows) -> tuple[Array, Array]:
        return import_module(self.module).shares(params, rows, average)

    def apply_to_training(self, params: Params, rows: Rows) -> Array:
        module = import_module(self.module)
        return getattr(module, "apply_to_training", module.apply)(params, rows)


class Registry(dict[str, Method]):
    """Methods by name. An unknown name is an InputError that lists the known ones.

    "deep:age,sex" names an adversarial method that hides these covariates.
    """

    def __init__(self, kind: str, *methods: Method) -> None:
        super().__init__((method.name, method) for method in methods)
        self.kind = kind

    def __missing__(self, name: str) -> Method:
        base, _, covariates = name.partition(":")
        if base in self and self[base].against is not None and (against := names_in(covariates)):
            return replace(self[base], against=against)
        raise InputError(f'There is no {self.kind} "{name}". Choose from {listing(self, 20)}.')


def names_in(*lists: str) -> tuple[str, ...]:
    """Column names from "a,b". A name with a comma in it goes in double quotes."""
    rows = csv.reader(lists, skipinitialspace=True)
    return tuple(name.strip() for row in rows for name in row if name.strip())


def as_names(names: Sequence[str]) -> str:
    """The reverse of `names_in`."""
    text = StringIO()
    csv.writer(text).writerow(names)
    return text.getvalue().rstrip()


def hiding(method: str, covariates: Sequence[str]) -> str:
    """The name of the method that hides these covariates."""
    return f"{method}:{as_names(covariates)}"


def covariate_arrays(covariates: Any) -> dict[str, Array]:
    """The columns of a DataFrame in the form that `Rows` holds them."""
    return {
        name: column.to_numpy(np.float64, na_value=np.nan)
        if column.dtype.kind in "fiub"
        else column.astype("str").fillna("").to_numpy(dtype=str)
        for name, column in covariates.items()
    }
