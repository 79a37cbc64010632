"""`ssg init`."""

from pathlib import Path

import click

from ssg.cli import console
from ssg.errors import OutputError, UsageError
from ssg.settings import SITE_FILE

_SETTINGS = """\
# The settings of this site. All are optional; the commented ones show examples.
title = "Transcripts"
# description = "What we asked, and what came of it."

# Where the site will be published. It turns on link previews and a sitemap.
# base_url = "https://example.org/chats/"

# theme = "catppuccin"       # see `ssg theme list`
# layout = "timeline"        # everything in its order, instead of answers first
# timezone = "Europe/Paris"
# search = true              # needs ssg's [search] extra

# Leave out any of: thinking, tool-output, file-contents, tools, images, times.
# omit = ["file-contents"]

# Secrets, personal data, email addresses and your user name are removed. Name more to remove, or some to keep:
# redact.strings = ["Project Bluebird"]
# redact.patterns = ['TICKET-\\d+']
# redact.allow = ["support@example.org"]
"""
_FILES = {SITE_FILE: _SETTINGS, "content/.gitkeep": "", ".gitignore": "site_out/\n"}
_GITHUB_ADVICE = """\
In the repository's settings, under Pages, set the source to "GitHub Actions"; then push.
Unless Enterprise Cloud restricts it, the site will be public even if the repository is private."""
_GITLAB_ADVICE = """\
Before you push, choose who can read the site: in the project's settings, under General, Visibility, Pages.
If that choice is missing, the server has no access control, and anyone who can reach it can read the site."""
_INCLUDE_ADVICE = "\nAdd `include: .gitlab/ssg.yml` to .gitlab-ci.yml. It needs a `deploy` stage."
_SOURCE_ADVICE = """
It installs ssg, which is in no package index, from a git URL, and this copy did not come from one. So also set the
repository's CI variable SSG_SOURCE to https://HOST/OWNER/REPO@TAG, or write it again with --install-from URL."""


@click.command("init", short_help="Start a site: a settings file and a content folder.")
@click.argument("folder", metavar="[DIR]", default=".", type=click.Path(file_okay=False, path_type=Path))
@click.option("--github", is_flag=True, help="Add a workflow that builds, checks and deploys to GitHub Pages on push.")
@click.option("--gitlab", is_flag=True, help="Add a job that does the same for GitLab Pages.")
@click.option(
    "--install-from",
    metavar="URL",
    default="",
    help="The git repository from which the workflow installs ssg. Default: the one that this ssg came from.",
)
def command(folder: Path, github: bool, gitlab: bool, install_from: str) -> None:
    """Start a site in DIR, or here. Files that are already there stay as they are."""
    if github and gitlab:
        raise UsageError("Choose one of --github and --gitlab.")
    if install_from and not (github or gitlab):
        raise UsageError("--install-from is for the workflow. Add --github or --gitlab, or leave it out.")
    missing = {folder / name: text for name, text in _FILES.items() if not (folder / name).exists()}
    about_workflow = ""
    if github or gitlab:
        from ssg.share.workflow import gitlab_file, gitlab_job, workflow, workflow_file

        file = workflow_file(folder) if github else gitlab_file(folder)
        if file.exists():
            about_workflow = f"{file} is already there. Delete it to have it written again."
        else:
            missing[file] = text = (workflow if github else gitlab_job)(folder, install_from)
            about_workflow = f"Wrote {file}. {_GITHUB_ADVICE if github else _GITLAB_ADVICE}"
            about_workflow += "\nFill content/ with `ssg add`: raw logs keep their secrets."
            if file.parent.name == ".gitlab":
                about_workflow += _INCLUDE_ADVICE
            if "git+https://" not in text:
                about_workflow += _SOURCE_ADVICE
    for file, text in missing.items():
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text, encoding="utf-8")
        except OSError as error:
            advice = "Put that right, or name another folder."
            raise OutputError(f"cannot be made: {error.strerror}. {advice}", error.filename or file) from error
    here = folder.resolve() == Path.cwd().resolve()
    state = "Started a site" if folder / SITE_FILE in missing else "There is already a site"
    console.say(f"{state} {'here' if here else f'in {folder}'}.")
    console.say(f"Next{'' if here else ', in that folder'}: `ssg add` to store sessions, then `ssg serve`.")
    if about_workflow:
        console.say(about_workflow)
