"""The SQLite file that holds a reader's work: a list of changes, the last of which can be undone.

A subject's present value is that of its latest change that has not been undone. Nothing is ever
overwritten, so a killed process or a second writer cannot leave half a decision behind.
"""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from capsight.errors import InputError

FILE_NAME = "decisions.sqlite"
VERSION = 1
LOCK_WAIT_S = 10

SCHEMA = (
    """CREATE TABLE changes (
        step INTEGER PRIMARY KEY,
        kind TEXT NOT NULL,
        subject TEXT NOT NULL,
        value TEXT,  -- JSON; NULL removes the subject
        summary TEXT NOT NULL,
        made_at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
        undone INTEGER NOT NULL DEFAULT 0
    )""",
    """CREATE VIEW present AS SELECT kind, subject, value FROM changes
        WHERE step IN (SELECT max(step) FROM changes WHERE NOT undone GROUP BY kind, subject)
        AND value IS NOT NULL""",
    "CREATE TABLE outlines (id INTEGER PRIMARY KEY, png BLOB NOT NULL)",
    f"PRAGMA user_version = {VERSION}",
)


class Journal:
    """One transaction on the file."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._run = database.execute

    def present(self, kind: str) -> dict[str, Any]:
        rows = self._run("SELECT subject, value FROM present WHERE kind = ?", (kind,))
        return {subject: json.loads(value) for subject, value in rows}

    def record(self, kind: str, subject: str, value: Any, summary: str) -> None:
        """Give a subject a new value, or remove it with None."""
        self._run(
            "INSERT INTO changes (kind, subject, value, summary) VALUES (?, ?, ?, ?)",
            (kind, subject, None if value is None else json.dumps(value), summary),
        )

    def revision(self) -> int:
        """A number that grows with every change and every undo."""
        return int(self._run("SELECT count(*) + total(undone) FROM changes").fetchone()[0])

    def last_change(self) -> tuple[int, str, str] | None:
        """The step, subject and summary of what `undo` would take back."""
        query = "SELECT step, subject, summary FROM changes WHERE NOT undone ORDER BY step DESC"
        return self._run(query).fetchone()

    def undo(self, step: int) -> None:
        """Take back the last change, if it is the one that the reader has in mind."""
        last = self.last_change()
        if last is None or last[0] != step:
            raise InputError("The reading was changed in another tab. Check it, then undo again.")
        self._run("UPDATE changes SET undone = 1 WHERE step = ?", (step,))

    def add_outline(self, png: bytes) -> int:
        return self._run("INSERT INTO outlines (png) VALUES (?) RETURNING id", (png,)).fetchone()[0]

    def outline(self, number: int) -> bytes:
        return self._run("SELECT png FROM outlines WHERE id = ?", (number,)).fetchone()[0]


@contextmanager
def open_journal(folder: Path, *, write: bool = False) -> Iterator[Journal]:
    """What the block wrote is on disk when it ends. Reading never makes or changes the file."""
    path = folder / FILE_NAME
    # An empty file is one whose first transaction is under way, or was killed.
    in_use = write or (path.exists() and path.stat().st_size > 0)
    try:
        with closing(
            sqlite3.connect(path if in_use else ":memory:", LOCK_WAIT_S, isolation_level=None)
        ) as database:
            database.execute("PRAGMA synchronous = EXTRA")
            database.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            version = database.execute("PRAGMA user_version").fetchone()[0]
            if version > VERSION:
                raise InputError(f"{path} was written by a newer capsight. Upgrade to read it.")
            for statement in SCHEMA if version == 0 else ():
                database.execute(statement)
            yield Journal(database)
            database.execute("COMMIT" if write else "ROLLBACK")
    except sqlite3.Error as error:
        raise InputError(
            f"{path}: {error}. Check that the study's folder is writable and has room; "
            "if the file is damaged, restore it from a copy."
        ) from error
