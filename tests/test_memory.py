"""What has been deleted leaves the server's memory too."""

import gc
import weakref

from streamlit.testing.v1 import AppTest

from mcidash.store.study import Study
from mcidash.transcripts.read import labels
from mcidash.ui import cached
from samples import ROOT


def keep_on_a_shelf(folder):
    from mcidash.ui import memory

    memory.shelf(folder).setdefault("prepared", {"rows"})


def test_deleting_a_study_drops_it_from_every_tab_and_cache(table, monkeypatch):
    released = []
    monkeypatch.setattr(
        "streamlit.runtime.memory_uploaded_file_manager.MemoryUploadedFileManager.remove_file",
        lambda self, session, file: released.extend(self.get_files(session, [file])),
    )
    app = AppTest.from_file(ROOT / "app.py", default_timeout=60).run()
    data = table.to_csv(index=False).encode()
    app.file_uploader[0].upload("table.csv", data).run()
    assert [file.data for file in released] == [data]

    (study,) = Study.all()
    other = AppTest.from_function(keep_on_a_shelf, args=(study.folder,)).run()
    held = [other.session_state["shelves"][study.folder]["prepared"], cached.tables(study)[0]]
    held = list(map(weakref.ref, held))
    remembering = [f for f in vars(labels).values() if hasattr(f, "cache_info")]
    remembering[0]("Mrs Example")
    next(button for button in app.button if button.label == "Open another cohort").click().run()
    assert all(each() is not None for each in held)
    app.button(f"delete_{study.id}").click().run()
    gc.collect()
    assert [each() for each in held] == [None, None]
    assert remembering[0].cache_info().currsize == 0
