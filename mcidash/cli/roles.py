"""The options that give columns their roles, which several commands take."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

from mcidash.cli.shared import flag
from mcidash.errors import InputError
from mcidash.steps import names_in

Given = dict[str, Any]  # the keyword arguments of `load_cohort`
Pattern = Annotated[
    str | None, flag('The subject in a recording\'s name, as in "ID_*".', "PATTERN")
]
OneRowEach = Annotated[
    bool, typer.Option("--one-row-each", help="In place of --subject: each row is a subject.")
]


def _given(
    *,
    subject: Annotated[str | None, flag("Column of subject ids.", "COL")] = None,
    subject_pattern: Pattern = None,
    one_row_each: OneRowEach = False,
    label: Annotated[str | None, flag("Column of diagnoses.", "COL")] = None,
    positive: Annotated[
        list[str] | None, flag("The diagnosis that means impaired; repeat to merge.", "VALUE")
    ] = None,
    negative: Annotated[
        list[str] | None, flag("The unimpaired one, of three or more; repeat to merge.", "VALUE")
    ] = None,
    if_changed: Annotated[
        str | None, flag("Where a diagnosis changes: first, last, ever or exclude.", "RULE")
    ] = None,
    visit: Annotated[str | None, flag("Column that puts visits in order.", "COL")] = None,
    covariates: Annotated[list[str] | None, flag("Columns such as age and sex.", "a,b")] = None,
    site: Annotated[str | None, flag("Column of sites or scanners.", "COL")] = None,
    exclude: Annotated[list[str] | None, flag("Columns that are not markers.", "a,b")] = None,
    keep: Annotated[
        list[str] | None, flag("Markers to use even if they look suspect.", "a,b")
    ] = None,
    allow: Annotated[
        list[str] | None, flag("Overrule the check that a message names.", "a,b")
    ] = None,
) -> Given:
    if (subject is None) != one_row_each:
        raise InputError("Give either --subject or, if there are no ids, --one-row-each.")
    lists = {"covariates": covariates, "exclude": exclude, "keep": keep, "allow": allow}
    return {role: names_in(*given or ()) for role, given in lists.items()} | {
        "subject": subject, "subject_pattern": subject_pattern, "label": label,
        "positive": positive, "negative": negative, "if_changed": if_changed, "visit": visit,
        "site": site,
    }  # fmt: skip


def takes_roles(command: Callable[..., None]) -> Callable[..., None]:
    """Shows Typer the options above in place of the command's parameter `roles`."""
    options, own = inspect.signature(_given).parameters, inspect.signature(command).parameters

    @wraps(command)
    def with_roles(**arguments: Any) -> None:
        roles = _given(**{name: arguments.pop(name) for name in options})
        none = arguments.get("no_diagnosis", False)
        if (roles["label"] is None, roles["positive"] is None) != (none, none):
            instead = ", or else --no-diagnosis" * ("no_diagnosis" in own)
            raise InputError(f"Give --label and --positive{instead}.")
        command(roles=roles, **arguments)

    shown = [
        parameter.replace(kind=parameter.KEYWORD_ONLY)
        for name in own
        for parameter in (options.values() if name == "roles" else [own[name]])
    ]
    with_roles.__signature__ = inspect.Signature(shown)  # type: ignore[attr-defined]
    with_roles.__annotations__ = {parameter.name: parameter.annotation for parameter in shown}
    return with_roles
