"""`ssg unshare`."""

import click

from ssg.cli import console
from ssg.cli.site import settings_file, settings_in


@click.command("unshare", short_help="Take back a link that `ssg share` made.")
@click.argument("link")
@click.option("--remote", metavar="NAME|URL", default="", help="The remote of a page that is not in your list.")
@click.option("--branch", metavar="NAME", default="", help="The branch of a page that is not in your list.")
def command(link: str, remote: str, branch: str) -> None:
    """Delete the gist, comment or page at LINK, and say what may remain. `ssg share --list` shows your links."""
    from ssg.share import Destination, remove, usual_place_of

    def usual() -> Destination:
        file = settings_file()
        return usual_place_of(link.strip(), remote, branch, settings_in(file), file)

    removed = remove(link, remote=remote, branch=branch, usual=usual)
    what = f'"{removed.title}"' if removed.title else "the share"
    console.say(f"Removed {what}." if removed.was_there else f"Took {what} off the list: it was already gone.")
    for note in (removed.remains, *removed.notes):
        console.say(note)
    console.say("If it held a secret, change that secret.")
