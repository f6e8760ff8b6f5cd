"""What harmonizers and classifiers have in common.

A method is a module with two functions:

    fit(stack: Sequence[Rows], context: FitContext, **options) -> list[Params]
    apply(params: Params, rows: Rows) -> array

`fit` gets the training rows of several splits at once and returns parameters for each. `apply`
returns harmonized markers (..., rows, markers) or probabilities of impairment (..., rows).
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib import import_module
from threading import Event
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcidash.errors import InputError, listing

Array = NDArray[Any]
Params = dict[str, Array]  # plain arrays, so that a fit can be stored without pickle
OptionValue = bool | int | float


@dataclass(frozen=True)
class Rows:
    """The conversations that a step sees."""

    x: Array  # (rows, markers). In `apply`, leading axes may hold variants of the same rows.
    subject: Array  # (rows,) integer codes
    covariates: Mapping[str, Array]  # each (rows,): floats with NaN, or text with "" for blank
    label: Array | None = None  # (rows,), and only ever for training rows

    def with_x(self, x: Array) -> "Rows":
        return replace(self, x=x)

    def take(self, which: Array) -> "Rows":
        """Some of the rows, without their labels."""
        covariates = {name: values[which] for name, values in self.covariates.items()}
        return Rows(self.x[which], self.subject[which], covariates)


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
    fixed: Mapping[str, OptionValue] = field(default_factory=dict)  # further arguments of `fit`
    uses_torch: bool = False
    needs_covariates: bool = False
    needs_subjects: bool = False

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

    def check_covariates(self, names: Sequence[str]) -> None:
        if self.needs_covariates and not names:
            raise InputError(f'"{self.name}" needs at least one covariate, such as age or sex.')

    def fit(
        self, stack: Sequence[Rows], context: FitContext, options: Mapping[str, OptionValue]
    ) -> list[Params]:
        return import_module(self.module).fit(stack, context, **self.fixed, **self.resolve(options))

    def apply(self, params: Params, rows: Rows) -> Array:
        return import_module(self.module).apply(params, rows)


class Registry(dict[str, Method]):
    """Methods by name. An unknown name is an InputError that lists the known ones."""

    def __init__(self, kind: str, *methods: Method) -> None:
        super().__init__((method.name, method) for method in methods)
        self.kind = kind

    def __missing__(self, name: str) -> Method:
        raise InputError(f'There is no {self.kind} "{name}". Choose from {listing(self, 20)}.')


def covariate_arrays(covariates: Any) -> dict[str, Array]:
    """The columns of a DataFrame in the form that `Rows` holds them."""
    return {
        name: column.to_numpy(np.float64, na_value=np.nan)
        if column.dtype.kind in "fiub"
        else column.astype("str").fillna("").to_numpy(dtype=str)
        for name, column in covariates.items()
    }
