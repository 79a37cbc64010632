"""What the user has withheld of each conversation, whichever file or command it was said to.

Nothing here lifts a decision but `forget` and `undo`. A build and the Python API use no memory.
"""

from ssg.gate.memory.keeping import Memory
from ssg.gate.memory.recalling import Withheld
from ssg.gate.memory.records import Place

__all__ = ["Memory", "Place", "Withheld"]
