"""`ssg serve`."""

import signal
import tempfile
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

import click

from ssg.cli import console
from ssg.cli.ending import counted
from ssg.cli.logs import require_one_way, sessions, site_of
from ssg.cli.options import (
    all_option,
    config_option,
    display_options,
    format_option,
    last_option,
    privacy_options,
)
from ssg.cli.progress import progress_bar
from ssg.cli.site import settings_file, settings_in
from ssg.cli.withheld import tell_still_withheld_of_site
from ssg.errors import Problem, UsageError
from ssg.gate import summary
from ssg.settings import SITE_FILE, Settings, with_user_rules

if TYPE_CHECKING:
    from ssg.serve.preview import Snapshot


@click.command("serve", short_help="Preview a site or a theme, or follow a running agent.")
@click.argument("content", required=False, type=click.Path(path_type=Path))
@last_option
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, metavar="N", help="Default: 8000. 0 takes any free port."
)
@click.option(
    "--host",
    default="127.0.0.1",
    metavar="ADDRESS",
    help="Default: 127.0.0.1, this machine only. 0.0.0.0 lets others read the site.",
)
@click.option("--open", "open_browser", is_flag=True, help="Open the site in a browser.")
@click.option("--review", is_flag=True, help="Start in review mode, to cut and hide things before you share.")
@display_options
@privacy_options
@all_option
@format_option
@config_option
def command(
    content: Path | None,
    last: bool,
    port: int,
    host: str,
    open_browser: bool,
    review: bool,
    everything: bool,
    format: str | None,
    config: Path | None,
    **flags: Any,
) -> None:
    """Serve CONTENT, a folder of logs or one log, and update open pages as logs, theme and settings change.

    Drafts show, and a log that an agent is still writing is followed live. The built site is not touched.
    """
    from ssg.review.logs import review_of
    from ssg.serve import server
    from ssg.serve.access import is_loopback
    from ssg.serve.pages import OURS
    from ssg.serve.preview import Preview
    from ssg.serve.reviewer import Reviewer
    from ssg.site import SiteBuilder

    require_one_way(last, content)
    if review and not is_loopback(host.lower()):
        raise UsageError("--review edits your files, so it works only where no one else can connect. Leave out --host.")
    file = settings_file(config, content)
    if last:
        (content,) = sessions("serve", settings_in(file), last=True)

    def load() -> Settings:
        # A settings file that is made while the server runs counts too.
        found = file or Path(SITE_FILE)
        return with_user_rules(settings_in(found if file or found.is_file() else None, content, **flags))

    # Either ends it cleanly, also when a script started it in the background and so with SIGINT ignored.
    for name in (signal.SIGINT, signal.SIGTERM):
        signal.signal(name, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        server.listen(host, port) as listener,
        tempfile.TemporaryDirectory(prefix="ssg-serve-", ignore_cleanup_errors=True) as folder,
    ):
        site = site_of(file)
        builder = SiteBuilder(all=everything, format=format or "", preview=True, site=site)
        preview = Preview(load, builder, Path(folder), file or Path(SITE_FILE))
        if not Path(preview.settings.content).exists():
            hint = "does not exist. Name a log or a folder of logs, or start a site with `ssg init`."
            raise UsageError(hint, preview.settings.content)
        with progress_bar("Building") as progress:
            first = preview.rebuild(progress)
        for problem in first.problems:
            console.report(problem)
        if first.result:
            removed = summary(finding for _, finding in first.result.findings)
            console.say_clauses(f"Built {counted(len(first.result.pages), 'page')}", removed)
        tell_still_withheld_of_site(builder.still_withheld())
        name = "localhost" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        url = f"http://{name}:{listener.getsockname()[1]}"
        start = f"{url}/{quote(preview.only_page())}"

        def tell_once(problem: Problem) -> None:
            if problem not in preview.snapshot.problems:
                console.report(problem)

        def announce() -> None:
            if not is_loopback(host):
                console.say("Anyone who can reach this machine can read the site, drafts and unlisted pages too.")
            console.say(f"Serving {start} (theme gallery: {url}{OURS}/gallery). Ctrl-C stops.")
            if open_browser:
                address = start if review else f"{start}?end" if last else f"{url}/"
                threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()

        reviewer = Reviewer(
            preview, review_of, _tell_of_write, site, everything=everything, format=format or "", starts_on=review
        )
        server.run(preview, reviewer, listener, host, on_ready=announce, on_build=_tell, on_problem=tell_once)


def _tell_of_write(file: Path) -> None:
    console.say(f"The review {'changed' if file.exists() else 'removed'} {file}.")


def _tell(before: "Snapshot", after: "Snapshot", seconds: float) -> None:
    """Say what a rebuild changed. A problem is told once, not on every save."""
    for problem in after.problems:
        if problem not in before.problems:
            console.report(problem)
    if not after.result:
        return
    gone = len(set(before.result.pages) - set(after.result.pages)) if before.result else 0
    changes = []
    if after.result.rebuilt:
        changes.append(f"rebuilt {counted(after.result.rebuilt, 'page')}")
    if gone:
        changes.append(f"removed {counted(gone, 'page')}")
    if after.styles != before.styles:
        changes.append("updated the theme")
    if after.result.ok and not (before.result and before.result.ok):
        changes.append("no errors now")
    if changes:
        console.say(f"{', '.join(changes).capitalize()} ({seconds:.2f} s).")
