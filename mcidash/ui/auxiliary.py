"""Adding the second table, its column roles, and who is in which."""

import streamlit as st

from mcidash.cohort.imaging import parse_auxiliary
from mcidash.cohort.modalities import Modalities
from mcidash.cohort.roles import ChoiceError
from mcidash.errors import InputError
from mcidash.figures import crossmodal as figures
from mcidash.store.study import AuxiliaryInfo, Study
from mcidash.ui import cached, show
from mcidash.ui.opening import upload_files
from mcidash.ui.roles import Choice, choices, overrules, pick_role
from mcidash.ui.session import unless_deleted
from mcidash.ui.text import plain

_ROLES = {
    "subject": "Subject",
    "label": "Diagnosis, if it has one",
    "exclude": "Ignored",
    "keep": "Use as markers anyway",
}


def editor(study: Study, *, introduce: bool) -> Modalities | None:
    """Show the second table's roles, and return the modalities if the two tables make them."""
    info = study.info()
    if introduce:
        show.context(cached.study_cohort(study, info.roles)[0], info.name)
    if info.auxiliary is None:
        _upload(study)
        return None
    with st.container(horizontal=True, vertical_alignment="center"):
        st.write(f"Auxiliary table: **{plain(info.auxiliary.name)}**")
        st.button("Remove it", on_click=unless_deleted(study.remove_auxiliary))
    columns = list(cached.auxiliary(study))
    with st.container(horizontal=True):
        for role in ("subject", "label", "exclude"):
            _pick(study, info.auxiliary, role, columns)
    try:
        modalities, objections = cached.study_modalities(study, info.roles, info.auxiliary)
    except ChoiceError as error:
        st.error(plain(error.plain))
        choices(study, info.roles, error)
        overrules(study, error, ())
        return None
    except InputError as error:
        st.error(plain(error))
        return None
    for note in modalities.auxiliary.notes:
        (st.caption if note.startswith("Only in") else st.warning)(plain(note))
    if objections:
        _pick(study, info.auxiliary, "keep", list(objections))
    overrules(study, None, modalities.auxiliary.notes)
    return modalities


def overlap(modalities: Modalities) -> None:
    show.chart(figures.overlap(modalities), "overlap")
    show.download(modalities.main, modalities.subjects, "overlap", "Download who is in which table")


def _upload(study: Study) -> None:
    st.write(
        "Add a table with the same subject ids. It need not cover the same people, but at least "
        "four of each diagnosis must be in both. FreeSurfer tables, `.stats` files and connectome "
        "matrices work as they are: choose them all at once, or as one zip. For subjects who are "
        "only here, include a table of diagnoses."
    )
    label = "Auxiliary table, FreeSurfer output or connectomes"
    if uploaded := upload_files(label, "auxiliary", parse_auxiliary, several=True):
        study.set_auxiliary(*uploaded)
        st.rerun()


def _pick(study: Study, auxiliary: AuxiliaryInfo, role: str, options: list[str]) -> None:
    def save(value: Choice) -> None:
        study.set_auxiliary_roles(auxiliary.roles.model_copy(update={role: value}))

    key = f"auxiliary_{study.id}_{role}"
    pick_role(key, _ROLES[role], options, getattr(auxiliary.roles, role), save)
