import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from rationale.errors import RationaleError
from rationale.workspace.notes import NoteStore


def add(path, remark):
    return NoteStore(path).add(scene="{}", link={"doc": "a"}, remark=remark, tag="", starred=False)


def test_many_writers_lose_no_note(tmp_path):
    path = tmp_path / "notes.sqlite"
    with ThreadPoolExecutor(4) as writers:
        list(writers.map(lambda number: add(path, str(number)), range(40)))
    assert sorted(int(note.remark) for note in NoteStore(path).all()) == list(range(40))


def test_an_edit_never_overwrites_someone_elses(tmp_path):
    store = NoteStore(tmp_path / "notes.sqlite")
    add(tmp_path / "notes.sqlite", "first")
    (seen,) = store.all()
    store.edit(seen, remark="theirs", tag="own tag")
    with pytest.raises(RationaleError, match="Someone else has changed"):
        store.edit(seen, remark="mine", tag="")
    assert [(note.remark, note.tag) for note in store.all()] == [("theirs", "own tag")]


def test_a_newer_or_damaged_file_is_refused_by_name_and_left_alone(tmp_path):
    with closing(sqlite3.connect(tmp_path / "newer.sqlite")) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(RationaleError, match=r"newer.sqlite is in format 2"):
        NoteStore(tmp_path / "newer.sqlite").all()
    (tmp_path / "damaged.sqlite").write_text("not a database")
    with pytest.raises(RationaleError, match=r"damaged.sqlite is damaged"):
        add(tmp_path / "damaged.sqlite", "a")
    assert (tmp_path / "damaged.sqlite").read_text() == "not a database"
