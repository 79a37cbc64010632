"""Telling the files that stand for sessions in a database, without loading what reads them."""

from pathlib import Path

from ssg.system.data import data_folder
from ssg.system.stamps import is_inside

POINTERS = "database-sessions"
"""Their folder, in the data folder. It has a folder for each agent."""


def is_pointer(log: Path) -> bool:
    """Only a file in ssg's own folder is one: a file that someone sent must not lead to a database."""
    return log.absolute().parent.parent.name == POINTERS and is_inside(log, data_folder() / POINTERS)
