"""`ssg theme`."""

import json
import os
from pathlib import Path

import click

from ssg.cli import console
from ssg.cli.options import config_option, settings_from, theme_option
from ssg.errors import ThemeError, UsageError
from ssg.rendering.theme import SHIPPED, THEME_FILE, load_theme, themes_in
from ssg.site.output import write_file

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


@command.command("list")
def list_themes() -> None:
    """List the shipped themes, and those in themes/ here."""
    themes = themes_in(SHIPPED) | themes_in(Path("themes"))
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
    folder = Path(name) if Path(name).name != name else Path("themes", name)
    if folder.exists():
        raise UsageError("is already there. Choose another name, or edit that theme.", folder)
    parent = load_theme(str(themes_in(Path("themes")).get(extends, extends))).folders[0]
    shipped = parent.parent == SHIPPED.resolve()
    extends = parent.name if shipped else Path(os.path.relpath(parent, folder.resolve())).as_posix()
    about = f'description = "A theme of our own."\nextends = {json.dumps(extends, ensure_ascii=False)}\n'
    write_file(folder / THEME_FILE, about.encode())
    write_file(folder / "static" / "style.css", _STYLESHEET.encode())
    write_file(folder / "templates" / ".gitkeep", b"")
    console.say(f"Made {folder}. Run `ssg serve --theme {name}`, and edit {folder / 'static' / 'style.css'}.")
    console.say(f"To change a component, copy its template from {SHIPPED / 'default' / 'templates'}.")


@command.command("gallery")
@click.option(
    "-o", "--output", "target", default="gallery.html", show_default=True, metavar="OUT", help="A file or a folder."
)
@theme_option
@config_option
def gallery(target: str, theme: str | None, config: Path | None) -> None:
    """Write one page with every component in every state."""
    from ssg.rendering import Renderer

    settings = settings_from(config, theme=theme)
    html = Renderer(load_theme(settings.theme, settings.theme_options), settings).gallery()
    file = Path(target) if Path(target).suffix.lower() in (".html", ".htm") else Path(target, "index.html")
    write_file(file, html.encode())
    console.say(f"Wrote {file}")
