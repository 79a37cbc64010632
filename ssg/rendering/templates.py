"""A theme's Jinja templates, and their faults as errors with a file and a line."""

import marshal
import os
import sys
import traceback
import zlib
from collections.abc import Callable, Iterator, Mapping, MutableMapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import jinja2
from jinja2.bccache import Bucket
from jinja2.runtime import Context
from markupsafe import Markup

from ssg.errors import Problem, SsgError, ThemeError, suggest
from ssg.group import words
from ssg.group.node import Node
from ssg.rendering.text import plain
from ssg.rendering.theme import SHIPPED, Theme
from ssg.system.cache import cache_folder


class Templates:
    """Renders by name. A child's template hides its parent's, which stays within reach as `THEME/NAME`."""

    def __init__(self, theme: Theme, filters: Mapping[str, Callable[..., Any]]) -> None:
        self._folders = [folder / "templates" for folder in theme.folders]
        loaders = {folder.parent.name: jinja2.FileSystemLoader(folder, "utf-8-sig") for folder in self._folders}
        own = jinja2.FileSystemLoader(self._folders, "utf-8-sig")
        loader = jinja2.ChoiceLoader([own, jinja2.PrefixLoader(loaders)])
        self._environment = _Environment(
            loader=loader,
            autoescape=True,
            undefined=_Undefined,
            finalize=_printed,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
            cache_size=-1,
            bytecode_cache=_CompiledTemplates(),
        )
        self._environment.filters.update(filters)
        self._environment.globals.update(show=self._show, words=words)

    def render(self, name: str, variables: Mapping[str, Any]) -> str:
        """The whole text of one page."""
        try:
            return self._environment.get_template(name).render(variables) + "\n"
        except jinja2.TemplateSyntaxError as error:
            raise ThemeError(
                error.message or "is not a valid template", error.filename or name, error.lineno
            ) from error
        except MemoryError:
            raise
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            inside = [frame for frame in frames if any(map(Path(frame.filename).is_relative_to, self._folders))]
            file, line = (inside[-1].filename, inside[-1].lineno) if inside else (self._folders[0] / name, None)
            raise ThemeError(_cause(error), file, line) from error

    def faults(self) -> Iterator[Problem]:
        """Of the templates that are not shipped: those that cannot be compiled, and those that nothing would use."""
        own = [folder for folder in self._folders if not folder.is_relative_to(SHIPPED.resolve())]
        usual = jinja2.FileSystemLoader(SHIPPED / "default" / "templates").list_templates()
        files = [(file, file.relative_to(folder).as_posix()) for folder in own for file in folder.rglob("[!.#]*.[hx]*")]
        files = [(file, name) for file, name in files if file.suffix.lower() in (".html", ".htm", ".xml")]
        texts = {file: file.read_text("utf-8-sig", "replace") for file, _ in files}
        for file, name in files:
            try:
                self._environment.compile(texts[file], name, str(file), raw=True)
            except jinja2.TemplateSyntaxError as error:
                yield Problem(error.message or "is not a valid template", str(file), error.lineno, "error")
            is_named = any(file.stem in text for other, text in texts.items() if other != file)
            if name not in usual and not is_named:
                hint = suggest(name, usual)
                hint = hint if hint.startswith("Did") else "The theme guide lists the names."
                yield Problem(f"is never used, as no template has this name or includes it. {hint}", str(file))

    @jinja2.pass_context
    def _show(self, context: Context, node: Node, **variables: Any) -> Markup:
        """Draw a node with its own template, which sees the page's variables and any given here."""
        scope = {**context.parent, **variables, "node": node}
        template = self._environment.get_template(f"{node.template}.html")
        return Markup("".join(template.root_render_func(template.new_context(scope, shared=True))))


def _cause(error: Exception) -> str:
    if isinstance(error, jinja2.TemplateNotFound):
        return f"there is no template '{error.name}' in this theme or its parents."
    if isinstance(error, UnicodeDecodeError):
        return "a template is not UTF-8 text. Save it as UTF-8."
    if isinstance(error, RecursionError):
        return 'a template includes or extends itself. To build on a parent\'s, name that theme: "default/NAME.html".'
    return str(error) if isinstance(error, jinja2.TemplateError | SsgError) else f"{type(error).__name__}: {error}"


def _printed(value: object) -> object:
    """No string that a template prints carries terminal escapes or control characters into the page."""
    if type(value) is str:
        return value if value.isprintable() else plain(value)
    return "" if value is None else value


class _Environment(jinja2.Environment):
    def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        """Every `include` and `import` lists the globals, which is slow in the `ChainMap` that Jinja would give."""
        return {**self.globals, **(d or {})}


class _Undefined(jinja2.StrictUndefined):
    """Tells a misspelt field by the likely right one, rather than by the name of a class inside ssg."""

    __slots__ = ()

    def __init__(self, hint: str | None = None, **about: Any) -> None:
        owner, name = about.get("obj"), about.get("name")
        fields = owner if isinstance(owner, dict) else getattr(owner, "__match_args__", None)
        if not hint and (fields := getattr(owner, "__struct_fields__", fields)):
            hint = f"there is no field '{name}'. {suggest(str(name), map(str, fields))}"
        super().__init__(hint, **about)


class _CompiledTemplates(jinja2.BytecodeCache):
    """Keeps the shipped templates compiled between runs. Others may come and go, so they would fill the cache."""

    def __init__(self) -> None:
        self._shipped, self._folder = f"{SHIPPED.resolve()}{os.sep}", cache_folder("templates")
        # The compiled code holds the file's path, and depends on Python, Jinja and the options above.
        self._stamp = [sys.version, *(Path(file).stat().st_mtime_ns for file in (jinja2.__file__, __file__))]

    def get_cache_key(self, name: str, filename: str | None = None) -> str:
        if not filename or not filename.startswith(self._shipped):
            return ""
        return super().get_cache_key(name, filename.removeprefix(self._shipped))

    def get_bucket(self, environment: jinja2.Environment, name: str, filename: str | None, source: str) -> Bucket:
        return super().get_bucket(environment, name, filename, f"{filename} {self._stamp} {source}")

    def load_bytecode(self, bucket: Bucket) -> None:
        """The bucket's own method reads the code as a stream, which is several times as slow."""
        with suppress(OSError, zlib.error):  # zlib's checksum finds a damaged file
            if bucket.key:
                checksum, _, code = zlib.decompress((self._folder / bucket.key).read_bytes()).partition(b"\n")
                if checksum == bucket.checksum.encode():
                    bucket.code = marshal.loads(code)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            if bucket.key:
                self._folder.mkdir(parents=True, exist_ok=True)
                data = f"{bucket.checksum}\n".encode() + marshal.dumps(bucket.code)
                (self._folder / bucket.key).write_bytes(zlib.compress(data, 1))
