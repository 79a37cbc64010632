"""A quicker loop for Pygments' tables of rules.

Pygments compiles every rule of a lexer at the start, and tries them all in turn at each place. This loop tries only
those that can match the next character, compiles a rule when it is first tried, and makes no token for text that
gets no colour.
"""

from collections.abc import Iterator, Sequence
from contextvars import ContextVar
from inspect import getclosurevars
from typing import Any

from pygments.lexer import RegexLexer, RegexLexerMeta
from pygments.token import Name, Text, Token

from ssg.rendering.text.budget import OverBudgetError, Watch
from ssg.rendering.text.colours import TOKEN_TYPES, Span, add_tokens, colour
from ssg.rendering.text.patterns import Matcher, Pattern, character_bit

MAX_DEPTH = 12

# Pygments' callbacks stand between a lexer and those that it runs, and pass nothing on.
WATCH: ContextVar[Watch] = ContextVar("watch")

_TOKEN_TYPE = type(Token)
_BATCH = range(Watch.BATCH)


class _LateMeta(RegexLexerMeta):
    def _process_regex(cls, regex: Any, rflags: int, state: str) -> Any:
        return Pattern(regex, rflags)


class _Names(dict[str, str]):
    """The class of each name, for a lexer whose own loop only picks keywords and the like out of its names."""

    def __init__(self, lexer_class: Any, token_type: Any) -> None:
        one_token = {"tokens": {"root": [("(?s).+", token_type)]}}
        self._lexer = type(lexer_class)(lexer_class.__name__, (lexer_class,), {})
        self._lexer._tokens = type("OneToken", (RegexLexer,), one_token)()._tokens
        self._lexer = self._lexer()

    def __missing__(self, name: str) -> str:
        if len(self) > 20_000:
            self.clear()
        self[name] = found = colour(next(self._lexer.get_tokens_unprocessed(name))[1])
        return found


class _State(dict[str, tuple[tuple[Matcher, Any, Any], ...]]):
    """For each character, the rules of one state that can match there: matcher, action and change of state."""

    def __init__(self, driver: "Driver", rules: list[Any]) -> None:
        self._driver = driver
        self._rules = rules

    def __missing__(self, character: str) -> tuple[tuple[Matcher, Any, Any], ...]:
        if character > "\x80":
            return self["\x80"]
        bit = character_bit(character)
        self[character] = found = tuple(
            (pattern.match if isinstance(pattern, Pattern) else pattern, self._driver.action(action), move)
            for pattern, action, move in self._rules
            if not isinstance(pattern, Pattern) or pattern.starts & bit
        )
        return found


class Driver:
    """Runs a RegexLexer's rules. `renames` says that its own loop gives some names another type, by their text."""

    def __init__(self, lexer_class: Any, *, renames: bool = False, callbacks: dict[str, Any] | None = None) -> None:
        self._class = lexer_class
        self._renames = renames
        self._callbacks = callbacks or {}
        self._actions: dict[Any, Any] = {None: ""}
        members = {"get_tokens_unprocessed": self.tokens}
        self._lexer = _LateMeta(lexer_class.__name__, (lexer_class,), members)()
        self._states = {name: _State(self, rules) for name, rules in self._lexer._tokens.items()}

    def action(self, action: Any) -> Any:
        """A rule's action in its quickest form: a class, a table of names, a class for each group, or a callback."""
        if action not in self._actions:
            self._actions[action] = self._simplify(action)
        return self._actions[action]

    def _simplify(self, action: Any) -> Any:
        if isinstance(action, _TOKEN_TYPE):
            return _Names(self._class, action) if self._renames and action in Name else colour(action)
        if getattr(action, "__qualname__", "") == "bygroups.<locals>.callback":
            groups = getclosurevars(action).nonlocals.get("args", [action])
            if all(group is None or isinstance(group, _TOKEN_TYPE) for group in groups):
                actions = [self.action(group) for group in groups]
                if all(isinstance(name, str) for name in actions):
                    return [(number, name) for number, name in enumerate(actions, 1) if name]
        callback = self._callbacks.get(getattr(action, "__name__", ""), action)
        return self._renaming(callback) if self._renames else callback

    def _renaming(self, callback: Any) -> Any:
        def renamed(lexer: Any, match: Any) -> Iterator[tuple[int, Any, str]]:
            for offset, token_type, value in callback(lexer, match):
                if value and token_type in Name:
                    token_type = TOKEN_TYPES.get(self.action(token_type)[value], (Text,))[0]
                yield offset, token_type, value

        return renamed

    def tokens(self, text: str, stack: Sequence[str] = ("root",)) -> Iterator[tuple[int, Any, str]]:
        """The spans as Pygments tokens, for callbacks that lex a part of their match."""
        watch = WATCH.get()
        watch.depth += 1
        if watch.depth > MAX_DEPTH:
            raise OverBudgetError
        spans = self.spans(text, stack)
        watch.depth -= 1
        position = 0
        for start, end, name in spans:
            yield position, Text, text[position:start]
            yield start, TOKEN_TYPES[name][0], text[start:end]
            position = end
        yield position, Text, text[position:]

    def spans(self, text: str, start: Sequence[str] = ("root",)) -> list[Span]:
        watch, states, stack = WATCH.get(), self._states, list(start)
        state = states[stack[-1]]
        spans: list[Span] = []
        position, size = 0, len(text)
        while True:
            for _ in _BATCH:
                if position >= size:
                    return spans
                for matcher, action, move in state[text[position]]:
                    if not (match := matcher(text, position)):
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
                                spans.append((first, last, name))
                                position = last
                    elif kind is _Names:
                        if end > position and (name := action[match[0]]):
                            spans.append((position, end, name))
                    else:
                        add_tokens(spans, text, position, action(self._lexer, match), watch)
                    position = end
                    if move is not None:
                        _move(stack, move)
                        state = states[stack[-1]]
                    break
                else:
                    if text[position] == "\n":
                        stack, state = ["root"], states["root"]
                    position += 1
            watch.check()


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
