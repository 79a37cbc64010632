"""The languages that are highlighted, and finding one by its name or a file's.

Pygments has some 600 lexers, and a few have rules that take exponential time, which nothing in Python can interrupt.
Those listed here have been tried against that, rule by rule. No plugin is loaded, so a page does not depend on what
else is installed.
"""

from functools import cache

# By Pygments' first alias. Where two claim a file name, the earlier has it.
LANGUAGES = """
    python pycon pytb cython javascript typescript jsx tsx vue json json5 yaml toml ini properties
    bash console fish powershell tcsh awk c cpp objective-c cuda csharp vb.net java kotlin scala groovy swift
    go rust zig d nimrod odin ruby php perl lua splus julia dart elixir erlang gleam haskell ocaml fsharp elm lean4
    clojure scheme common-lisp emacs-lisp nixos sql mysql tsql graphql protobuf thrift
    html xml css scss less markdown tex typst bibtex diff django html+django handlebars
    docker make cmake meson terraform nginx apacheconf systemd gherkin solidity glsl hlsl wgsl vim tcl matlab fortran
    gas nasm llvm wast verilog systemverilog vhdl gdscript cr
""".split()  # noqa: SIM905

_OWN_LEXERS = {"markdown": ("ssg.rendering.text.lexing.markdown_source", "MarkdownSource")}

_MORE_NAMES = {
    "bash": "shellscript env dotenv .env .envrc .zprofile .profile .bash_profile bats",
    "console": "terminal shellsession",
    "json": "jsonc jsonl ndjson ipynb webmanifest .eslintrc .prettierrc .babelrc",
    "javascript": "node cjs mjs",
    "typescript": "mts cts",
    "html": "svelte astro heex eex erb ejs",
    "django": "jinja2 j2 njk liquid twig",
    "sql": "postgresql postgres psql pgsql plpgsql sqlite",
    "xml": "svg plist csproj xaml",
    "markdown": "mdx mdc",
    "ruby": "ru podfile brewfile",
    "docker": "containerfile",
    "terraform": "tfvars",
    "ini": ".gitconfig .npmrc",
    "toml": "cargo.lock uv.lock",
    "groovy": "jenkinsfile",
}


def find_language(name: str, path: str) -> str:
    """The entry of LANGUAGES for a language's name or, failing that, a file's; or ""."""
    names, files = _tables()
    name = name.strip().lower()
    if found := names.get(name) or files.get("*." + name):
        return found
    file = path.replace("\\", "/").rpartition("/")[2].lower()
    stem, dot, extension = file.rpartition(".")
    return files.get(file) or (dot and (files.get("*." + extension) or files.get(stem))) or ""


@cache
def lexer_location(language: str) -> tuple[str, str]:
    """The module and class of a language's lexer."""
    return _OWN_LEXERS.get(language) or _lexers()[language][:2]


@cache
def _lexers() -> dict[str, tuple[str, str, tuple[str, ...], tuple[str, ...]]]:
    from pygments.lexers._mapping import LEXERS  # pyright: ignore[reportMissingModuleSource]

    return {
        aliases[0]: (module, name, aliases, files) for name, (module, _, aliases, files, _) in LEXERS.items() if aliases
    }


@cache
def _tables() -> tuple[dict[str, str], dict[str, str]]:
    """Languages by name, and by file name or `*.extension`."""
    names: dict[str, str] = {}
    files: dict[str, str] = {}
    for language in reversed(LANGUAGES):
        if lexer := _lexers().get(language):
            names |= dict.fromkeys(lexer[2], language)
            files |= dict.fromkeys(map(str.lower, lexer[3]), language)
    for language, more in _MORE_NAMES.items():
        for name in more.split():
            names[name] = language
            files[name if "." in name or name.endswith("file") else "*." + name] = language
    return names, files
