"""A sample `put` (FOLDER NAME FILE) and `delete` (FOLDER NAME).

Beside the folder, a file `fail` makes it fail once after its work, and a file `link` holds what it prints.
"""

import shutil
import sys
from pathlib import Path

if __name__ == "__main__":
    folder, name, *file = sys.argv[1:]
    target, fail, link = Path(folder, name), Path(folder).with_name("fail"), Path(folder).with_name("link")
    if file:
        shutil.copy(file[0], target)
        print(link.read_text(encoding="utf-8") if link.exists() else f"Sent.\nhttps://pages.example.org/{name}")
    else:
        target.unlink(missing_ok=True)
    if fail.exists():
        fail.unlink()
        sys.exit("connection lost")
