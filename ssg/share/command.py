"""One page, sent and deleted by programs that the user's own settings name."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from ssg.settings import OwnShareSettings, user_settings_file
from ssg.share.destination import Destination, Location, Outlook, Parcel, file_of
from ssg.share.errors import ShareError, UnconfirmedError
from ssg.share.programs import Result, run, without_credentials
from ssg.share.share_list import Share
from ssg.system.stamps import name_digest

_URL = re.compile(r"https?://[^\s<>\"'\\\x00-\x1f]+", re.IGNORECASE)


class Command(Destination):
    """The link is `base_url` and the file's name, or else the last one that `put` prints."""

    kind = "command"
    formats = ("html",)
    remains = "Your `delete` ran without an error. Downloads, caches and the host's own copies may remain."

    def __init__(self, settings: OwnShareSettings, base_url: str = "") -> None:
        if not (settings.put and settings.delete):
            raise ShareError(f"--to command needs `put` and `delete` under [share] in {user_settings_file()}.")
        self._put, self._delete, self._base_url, self._link = settings.put, settings.delete, base_url, ""
        # The arguments may hold a token, so they are neither stored nor shown.
        self.place, self.route = base_url or Path(settings.put[0]).name, {}

    def look(self) -> Outlook:
        where = f"a page under {self._base_url}" if self._base_url else "a page"
        return Outlook(
            f"{where}, through your `put` ({Path(self._put[0]).name})",
            "Who can read it is up to that host; ssg cannot tell.",
            keeps_revisions=True,
            is_public=False,
        )

    def find(self, key: str, listed: Share | None) -> Location | None:
        return Location(listed.name, listed.link) if listed else None

    def put(self, share: Share, parcel: Parcel) -> str:
        with TemporaryDirectory(prefix="ssg-") as folder:
            file = Path(folder, file_of(share.name))
            file.write_bytes(parcel.html.encode())
            result = _run(self._put, file.name, str(file))
        if result.status:
            raise UnconfirmedError(f"{_failure('put', result)} The page may have arrived, so it stays in the list.")
        links = [self._base_url + file.name] if self._base_url else _URL.findall(result.output.decode(errors="replace"))
        if not links:
            advice = f"Set `base_url` beside it, and share again; `ssg unshare {share.name}` removes the page."
            raise UnconfirmedError(f"Your `put` ran, but printed no link. {advice}")
        self._link = links[-1]
        bare = without_credentials(self._link).partition("#")[0]
        if bare == self._link:
            return bare
        self.route = self.route | {"signed": "", "digest": name_digest(self._link.partition("#")[0])}
        return bare if share.name in bare else f"{bare}#{share.name}"

    def delete(self, location: Location) -> bool:
        if (result := _run(self._delete, file_of(location.name))).status:
            raise ShareError(f"{_failure('delete', result)} It must also succeed for a page that is not there.")
        return True

    def link_to_print(self, share: Share) -> str:
        return self._link


def _run(command: Sequence[str], name: str, file: str = "") -> Result:
    """In the folder of the user's settings, so that a relative path never leads to a file of the project at hand."""
    folder = user_settings_file().parent
    program, *args = (word.replace("{name}", name).replace("{file}", file) for word in command)
    if Path(program).name != program:
        program = str(folder / Path(program).expanduser())
    try:
        return run(program, args, env=os.environ, cwd=folder)
    except OSError as error:
        raise ShareError(f"{program} cannot be run: {error.strerror}. Put that right.") from error


def _failure(key: str, result: Result) -> str:
    return f"Your `{key}` failed ({result.complaint or f'status {result.status}'}). Put that right, and run this again."
