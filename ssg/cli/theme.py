"""`ssg theme`."""

import json
import os
from pathlib import Path

import click

from ssg.cli import console
from ssg.cli.options import config_option, theme_option
from ssg.cli.site import settings_file, settings_from
from ssg.cli.target import write_page
from ssg.errors import OutputError, ThemeError, UsageError
from ssg.rendering.theme import SHIPPED, THEME_FILE, load_theme, themes_in

_STYLESHEET = """\
/* This follows the parent's stylesheets, so it wins. Each colour is light-dark(LIGHT, DARK). */
:root {
  --accent: light-dark(#0a6872, #72d0dc);
  --prompt-background: light-dark(#e7f3f4, #1a2a2e);

  /* Also: --background, --surface, --line, --text, --muted, --danger, --warning, --success,
     --font, --font-code, --width, --radius, and the --code-* colours. */
}
"""


@click.group("theme", short_help="List themes, start one, or see every component of one.")
def command() -> None:
    """List themes, start one of your own, or see every component of one."""


def _own_themes() -> Path:
    file = settings_file()
    return file.parent / "themes" if file else Path("themes")


@command.command("list")
def list_themes() -> None:
    """List the shipped themes, and those in the site's themes/."""
    themes = themes_in(SHIPPED) | themes_in(_own_themes())
    for name, folder in themes.items():
        try:
            description = load_theme(str(folder)).description
        except ThemeError as error:
            description = f"(broken) {error}"
        console.emit(f"{name:<{max(map(len, themes))}}  {description}")


@command.command("new")
@click.argument("name")
@click.option("--extends", default="default", show_default=True, metavar="NAME|DIR", help="The theme to start from.")
def new(name: str, extends: str) -> None:
    """Make a child theme in themes/NAME, or at NAME if that is a path."""
    own = _own_themes()
    folder = Path(name) if Path(name).name != name else own / name
    if name.lower() in themes_in(SHIPPED):
        raise UsageError(f"'{name}' is a shipped theme. To build on it, choose another name and add --extends {name}.")
    if folder.exists():
        raise UsageError("is already there. Choose another name, or edit that theme.", folder)
    parent = load_theme(str(themes_in(own).get(extends, extends))).folders[0]
    shipped = parent.parent == SHIPPED.resolve()
    extends = parent.name if shipped else Path(os.path.relpath(parent, folder.resolve())).as_posix()
    about = f'description = "A theme of our own."\nextends = {json.dumps(extends, ensure_ascii=False)}\n'
    try:
        for file, text in {"static/style.css": _STYLESHEET, "templates/.gitkeep": "", THEME_FILE: about}.items():
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (folder / file).write_bytes(text.encode())
    except OSError as error:
        raise OutputError(f"cannot be made: {error.strerror}. Put that right, or name another path.", folder) from error
    console.say(
        f"Made {folder}. Run `ssg serve --theme {console.typed(name)}`, and edit {folder / 'static' / 'style.css'}."
    )
    console.say(f"To change a component, copy its template from {SHIPPED / 'default' / 'templates'}.")


@command.command("gallery")
@click.option(
    "-o",
    "--output",
    "target",
    default="gallery.html",
    metavar="OUT",
    help="A file, a folder, or - for standard output. Default: gallery.html.",
)
@theme_option
@config_option
def gallery(target: str, theme: str | None, config: Path | None) -> None:
    """Write one page with every component in every state."""
    from ssg.rendering import Renderer

    settings = settings_from(config, theme=theme)
    html = Renderer(load_theme(settings.theme, settings.theme_options), settings).gallery()
    console.say(f"{write_page(html, target, 'index.html', lists=settings.redact.from_file)}.")
