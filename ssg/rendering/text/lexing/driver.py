"""A quicker loop for Pygments' tables of rules.

Pygments compiles every rule of a lexer at the start, and tries them all in turn at each place. This loop tries only
those that can match the next character, compiles a rule when it is first tried, and makes no token for text that
gets no colour. A rule sees at most `MAX_TOKEN` characters ahead, which bounds the time that one match can take.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from pygments.lexer import RegexLexer, RegexLexerMeta, words
from pygments.token import Name, Text, Token

from ssg.rendering.text.budget import WATCH, OverBudgetError, Watch
from ssg.rendering.text.lexing.candidates import KEYS, Candidates, candidates_at, keys_of
from ssg.rendering.text.lexing.colours import TOKEN_TYPES, Span, add_tokens, colour
from ssg.rendering.text.lexing.patterns import Pattern

MAX_DEPTH = 12
MAX_TOKEN = 32_000

# Lexers whose own loop does nothing but give some names another type.
_RENAMING = {"CFamilyLexer", "CudaLexer", "ElixirLexer", "GeneratedObjectiveCVariant", "PhpLexer", "SwiftLexer"}
_TOKEN_TYPE = type(Token)
_BATCH = range(Watch.BATCH)
_shared_pattern = cache(Pattern)  # Lexers repeat their longest rules in several states.


class _LateMeta(RegexLexerMeta):
    def _process_regex(cls, regex: Any, rflags: int, state: str) -> Any:
        source = (tuple(regex.words), regex.prefix, regex.suffix) if isinstance(regex, words) else regex
        return _shared_pattern(source, rflags)


class _Names(dict[str, str]):
    """The class of each name, for a lexer whose own loop only picks keywords and the like out of its names."""

    def __init__(self, lexer_class: Any, token_type: Any) -> None:
        one_token = {"tokens": {"root": [("(?s).+", token_type)]}}
        probe: Any = type("OneToken", (RegexLexer,), one_token)()
        self._lexer = type(lexer_class.__name__, (lexer_class,), {"_tokens": probe._tokens})()

    def __missing__(self, name: str) -> str:
        if len(self) > 20_000:
            self.clear()
        self[name] = found = colour(next(self._lexer.get_tokens_unprocessed(name))[1])
        return found


class _Part(NamedTuple):
    """How a part of a match is lexed in its turn."""

    driver: "Driver"
    stack: Sequence[str]

    def spans(self, text: str, offset: int) -> list[Span]:
        watch = WATCH.get()
        watch.depth += 1
        if watch.depth > MAX_DEPTH:
            raise OverBudgetError
        spans = self.driver.spans(text, self.stack)
        watch.depth -= 1
        return [(start + offset, end + offset, name) for start, end, name in spans]


class Driver:
    """Runs a RegexLexer's rules."""

    def __init__(self, lexer_class: Any) -> None:
        self._class = lexer_class
        self._renames = _loop(lexer_class) is not RegexLexer
        self._actions: dict[Any, Any] = {None: ""}
        members = {"get_tokens_unprocessed": self.tokens}
        self._lexer: Any = _LateMeta(lexer_class.__name__, (lexer_class,), members)()
        self._candidates: dict[str, list[Candidates | None]] = {name: [None] * KEYS for name in self._lexer._tokens}

    def action(self, action: Any) -> Any:
        """A rule's action in its quickest form: a class, a table of names, a class for each group, or a callback."""
        if action not in self._actions:
            self._actions[action] = self._simplify(action)
        return self._actions[action]

    def _find_candidates(self, state: str, key: int) -> Candidates:
        self._candidates[state][key] = found = candidates_at(key, self._lexer._tokens[state], self.action)
        return found

    def _simplify(self, action: Any) -> Any:
        if isinstance(action, _TOKEN_TYPE):
            return _Names(self._class, action) if self._renames and action in Name else colour(action)
        groups = enumerate(args, 1) if (args := _arguments(action, "bygroups").get("args")) else [(0, action)]
        actions = [(number, self._group_action(group)) for number, group in groups if group is not None]
        if all(simple is not None for _, simple in actions):
            return [(number, simple) for number, simple in actions if simple]
        return self._renaming(action) if self._renames else action

    def _group_action(self, action: Any) -> str | _Part | None:
        if isinstance(action, _TOKEN_TYPE):
            return None if self._renames and action in Name else colour(action)
        using = _arguments(action, "using")
        if "gt_kwargs" not in using or using.get("kwargs"):
            return None
        driver = driver_for(using["_other"]) if "_other" in using else self
        return driver and _Part(driver, using["gt_kwargs"].get("stack", ("root",)))

    def _renaming(self, callback: Any) -> Any:
        def renamed(lexer: Any, match: Any) -> Iterator[tuple[int, Any, str]]:
            for offset, token_type, value in callback(lexer, match):
                if value and token_type in Name:
                    token_type = TOKEN_TYPES.get(self.action(token_type)[value], (Text,))[0]
                yield offset, token_type, value

        return renamed

    def tokens(self, text: str, stack: Sequence[str] = ("root",)) -> Iterator[tuple[int, Any, str]]:
        """The spans as Pygments tokens, for callbacks that lex a part of their match."""
        position = 0
        for start, end, name in _Part(self, stack).spans(text, 0):
            yield position, Text, text[position:start]
            yield start, TOKEN_TYPES[name][0], text[start:end]
            position = end
        yield position, Text, text[position:]

    def spans(self, text: str, start: Sequence[str] = ("root",)) -> list[Span]:
        watch, states, stack, keys = WATCH.get(), self._candidates, list(start), keys_of(text)
        candidates = states[stack[-1]]
        spans: list[Span] = []
        position, size = 0, len(text)
        while True:
            for _ in _BATCH:
                if position >= size:
                    return spans
                rules = candidates[keys[position]]
                if rules is None:
                    rules = self._find_candidates(stack[-1], keys[position])
                horizon = position + MAX_TOKEN
                for matcher, action, move in rules:
                    if not (match := matcher(text, position, horizon)):
                        continue
                    end = match.end()
                    if action == "":
                        pass
                    elif (kind := type(action)) is str:
                        spans.append((position, end, action))
                    elif kind is list:
                        for number, name in action:
                            first, last = match.span(number)
                            if position <= first < last <= end:
                                if type(name) is str:
                                    spans.append((first, last, name))
                                else:
                                    spans += name.spans(text[first:last], first)
                                position = last
                    elif kind is _Names:
                        if end > position and (name := action[match[0]]):
                            spans.append((position, end, name))
                    else:
                        add_tokens(spans, text, position, action(self._lexer, match), watch)
                    position = end
                    if move is not None:
                        _move(stack, move)
                        candidates = states[stack[-1]]
                    break
                else:
                    if text[position] == "\n":
                        stack = ["root"]
                        candidates = states["root"]
                    position += 1
            watch.check()


@cache
def driver_for(lexer_class: Any) -> Driver | None:
    """None for a lexer that has a loop of its own, or picks its rules when it is made."""
    loop = _loop(lexer_class)
    if (loop is RegexLexer or loop.__name__ in _RENAMING) and not hasattr(lexer_class, "token_variants"):
        return Driver(lexer_class)
    return None


def _loop(lexer_class: Any) -> type:
    return next(base for base in lexer_class.__mro__ if "get_tokens_unprocessed" in vars(base))


def _arguments(callback: Any, maker: str) -> dict[str, Any]:
    """What Pygments' function `maker` was given, if it made this callback."""
    if getattr(callback, "__qualname__", "") != f"{maker}.<locals>.callback":
        return {}
    cells = zip(callback.__code__.co_freevars, callback.__closure__, strict=True)
    return {name: cell.cell_contents for name, cell in cells}


def _move(stack: list[str], move: int | str | tuple[str, ...]) -> None:
    """Change state as a rule says. The bottom state is never left."""
    if isinstance(move, int):
        del stack[max(1, len(stack) + move) :]
        return
    for name in (move,) if isinstance(move, str) else move:
        if name != "#pop":
            stack.append(stack[-1] if name == "#push" else name)
        elif len(stack) > 1:
            stack.pop()
