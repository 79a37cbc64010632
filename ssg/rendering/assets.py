"""How a page reaches its stylesheet, its theme's files and its images: by link in a site, inline in a single file."""

import mimetypes
import re
from base64 import b64encode
from functools import cached_property
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from markupsafe import Markup

from ssg.errors import ThemeError, suggest
from ssg.model import File
from ssg.rendering.theme import Theme, read_file

STYLESHEET = "assets/style.css"
COPY_SCRIPT = "copy.js"
_IMAGE_FORMATS = ("PNG", "JPEG", "GIF", "WEBP")
_CSS_URL = re.compile(r"""url\(\s*(?:"([^"]*)"|'([^']*)'|([^)\s]*))\s*\)""")
# Those that Python's own table may lack.
_MEDIA_TYPES = {
    "html": "text/html",
    "css": "text/css",
    "js": "text/javascript",
    "svg": "image/svg+xml",
    "woff2": "font/woff2",
    "woff": "font/woff",
    "ttf": "font/ttf",
    "otf": "font/otf",
    "webp": "image/webp",
}


def media_type_of(name: str) -> str:
    """Never by the system's table: that differs between machines, and in the Windows registry is often wrong."""
    known = _MEDIA_TYPES.get(name.rpartition(".")[2].lower())
    return known or mimetypes.MimeTypes().guess_type(name)[0] or "application/octet-stream"


class Picture(NamedTuple):
    """What an `<img>` needs."""

    src: str
    width: int
    height: int


class ThemeAssets:
    """A theme's static files, read once."""

    def __init__(self, theme: Theme) -> None:
        self.theme = theme

    @cached_property
    def css(self) -> str:
        """All stylesheets as one."""
        return "\n".join(map(_text_of, self.theme.stylesheets))

    @cached_property
    def inline_css(self) -> str:
        """The same for a `<style>` element, with the fonts and images that it names inside it."""

        def embed(match: re.Match[str]) -> str:
            name = unquote(re.sub(r"[?#].*", "", match[match.lastindex or 0])).removeprefix("./")
            return f'url("{self.data_url(name)}")' if name in self.theme.static else match[0]

        return _CSS_URL.sub(embed, self.css).replace("</", "<\\/")

    def data_url(self, name: str) -> str:
        """A static file as a `data:` URL."""
        return _data_url(media_type_of(name), read_file(self.theme.static[name]))


class PageAssets:
    """The assets of one page. With `root`, the way from the page to the site's root, they are linked."""

    def __init__(self, assets: ThemeAssets, root: str | None, embed_images: bool = False) -> None:
        self._assets = assets
        self._root = root
        self._embed_images = embed_images
        self.media: dict[str, bytes] = {}
        """The images that the page links to, by their URL in the site."""

    @property
    def stylesheet(self) -> Markup:
        """The element that styles the page."""
        if self._root is None:
            return Markup(f"<style>{self._assets.inline_css}</style>")
        return Markup('<link rel="stylesheet" href="{}">').format(self._root + STYLESHEET)

    def copy_script(self) -> Markup:
        """The code that adds copy buttons, if the theme's options ask for them."""
        theme = self._assets.theme
        if not theme.options.get("copy_buttons") or COPY_SCRIPT not in theme.static:
            return Markup()
        return Markup(_text_of(theme.static[COPY_SCRIPT]).replace("</", "<\\/"))

    def csp(self, scripts: bool = False, inline: str = "") -> str:
        """The page's policy: nothing runs, and nothing loads from elsewhere, unless the theme says so."""
        policy = {"default-src": ["'none'"], "base-uri": ["'none'"], "form-action": ["'none'"]}
        if self._root is None:
            policy |= {"style-src": [_hash(self._assets.inline_css)], "img-src": ["data:"], "font-src": ["data:"]}
        else:
            policy |= {"style-src": ["'self'"], "img-src": ["'self'", "data:"], "font-src": ["'self'", "data:"]}
        if inline:
            policy["script-src"] = [_hash(inline)]
        if scripts:
            policy |= {"script-src": ["'self'", "'wasm-unsafe-eval'"], "connect-src": ["'self'"]}
        for directive, sources in self._assets.theme.csp.items():
            kept = [source for source in policy.get(directive, []) if source != "'none'"]
            if "'unsafe-inline'" in sources:  # A browser ignores that keyword beside a hash.
                kept = [source for source in kept if not source.startswith("'sha256-")]
            policy[directive] = list(dict.fromkeys(kept + sources))
        return "; ".join(" ".join([directive, *sources]) for directive, sources in policy.items())

    def asset(self, name: str) -> str:
        """The URL of a file in the theme's `static/`."""
        if name not in self._assets.theme.static:
            raise ThemeError(f"there is no static file '{name}'. {suggest(name, self._assets.theme.static)}")
        return self._assets.data_url(name) if self._root is None else f"{self._root}assets/{quote(name)}"

    def picture(self, file: File) -> Picture | None:
        """The image in `file`, or None. Its type is told from its bytes, never from what the log calls it."""
        if not file.data:
            return None
        from PIL import Image

        try:
            with Image.open(BytesIO(file.data), formats=_IMAGE_FORMATS) as image:
                kind, size = (image.format or "").lower().replace("mpo", "jpeg"), image.size
        except (OSError, ValueError, Image.DecompressionBombError):
            return None
        if self._root is None or self._embed_images:
            return Picture(_data_url(f"image/{kind}", file.data), *size)
        url = f"assets/media/{sha256(file.data).hexdigest()[:32]}.{kind}"
        self.media[url] = file.data
        return Picture(self._root + url, *size)


def _text_of(file: Path) -> str:
    """With the line ends that a browser hashes."""
    return re.sub(r"\r\n?", "\n", read_file(file).decode("utf-8-sig", "replace"))


def _hash(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"


def _data_url(media_type: str, data: bytes) -> str:
    return f"data:{media_type};base64,{b64encode(data).decode()}"
