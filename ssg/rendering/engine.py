"""Jinja, with short cuts on the paths that a page takes thousands of times: printing, calling and including.

Each override gives what Jinja's own method would. If a later Jinja no longer calls one, pages only take longer.
"""

from collections.abc import Mapping, MutableMapping
from types import BuiltinMethodType
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.compiler import CodeGenerator, Frame
from jinja2.runtime import Context, Macro
from jinja2.utils import missing
from markupsafe import Markup, escape

from ssg.errors import suggest
from ssg.rendering.reuse import Reuse
from ssg.rendering.text import plain
from ssg.rendering.text.characters import escape_text


def _printed(value: object) -> object:
    """No string that a template prints carries terminal escapes or control characters into the page."""
    return plain(value) if type(value) is str else "" if value is None else value


def _html(value: Any) -> str:
    """`escape(_printed(value))`, without making a `Markup` that would only be joined to the rest."""
    kind = type(value)
    if kind is str:
        if value.isalnum():
            return value
        text = value if value.isprintable() else plain(value)
        return escape_text(text).replace('"', "&#34;").replace("'", "&#39;")
    if kind is Markup:
        return value
    return "" if kind is jinja2.Undefined else escape(_printed(value))


class _CodeGenerator(CodeGenerator):
    def _output_child_pre(self, node: nodes.Expr, frame: Frame, finalize: Any) -> None:
        if frame.eval_ctx.autoescape and not frame.eval_ctx.volatile:
            self.write("(environment.html(")
        else:
            super()._output_child_pre(node, frame, finalize)

    def visit_Getattr(self, node: nodes.Getattr, frame: Frame) -> None:
        """Try the attribute in place, and leave the rest, such as a dictionary's key, to Jinja."""
        self.write("(_found if (_found := getattr(_owner := ")
        self.visit(node.node, frame)
        self.write(f", {node.attr!r}, missing)) is not missing else environment.getattr(_owner, {node.attr!r}))")


class _Context(Context):
    def __init__(
        self,
        environment: "Environment",
        parent: dict[str, Any],
        name: str | None,
        blocks: dict[str, Any],
        globals: MutableMapping[str, Any] | None = None,
    ) -> None:
        self.environment, self.parent, self.name = environment, parent, name
        self.eval_ctx = nodes.EvalContext(environment, name)
        self.vars, self.exported_vars = {}, set()
        self.globals_keys = _NO_NAMES  # No template has globals of its own.
        self.blocks = {key: [block] for key, block in blocks.items()} if blocks else {}

    def call(self, function: Any, /, *args: Any, **kwargs: Any) -> Any:  # pyright: ignore[reportIncompatibleMethodOverride]
        kind = type(function)
        if kind is Macro or kind is BuiltinMethodType:
            if kwargs:
                kwargs.pop("_loop_vars", None)
                kwargs.pop("_block_vars", None)
            return function(self.eval_ctx, *args, **kwargs) if kind is Macro else function(*args, **kwargs)
        return super().call(function, *args, **kwargs)


_NO_NAMES: Any = frozenset()


class _NotingContext(_Context):
    def resolve_or_missing(self, key: str) -> Any:
        self.environment.reuse.names.add(key)  # pyright: ignore[reportAttributeAccessIssue]
        return self.vars[key] if key in self.vars else self.parent.get(key, missing)


class _Template(jinja2.Template):
    def new_context(
        self, vars: dict[str, Any] | None = None, shared: bool = False, locals: Mapping[str, Any] | None = None
    ) -> Context:
        if not shared or vars is None:
            return super().new_context(vars, shared, locals)
        if locals:
            vars = vars.copy()
            for key, value in locals.items():
                if value is not missing:
                    vars[key] = value
        return self.environment.context_class(self.environment, vars, self.name, self.blocks)

    def _get_default_module(self, ctx: Context | None = None) -> Any:
        return self._module or super()._get_default_module()


class Environment(jinja2.Environment):
    """Escapes all that is printed, refuses unknown names, and reads each template once."""

    code_generator_class = _CodeGenerator
    context_class = _Context
    template_class = _Template
    html = staticmethod(_html)

    def __init__(self, loader: jinja2.BaseLoader, bytecode_cache: jinja2.BytecodeCache | None) -> None:
        super().__init__(
            loader=loader,
            autoescape=True,
            undefined=_Undefined,
            finalize=_printed,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
            bytecode_cache=bytecode_cache,
        )
        self.reuse: Reuse | None = None
        self._loaded: dict[Any, jinja2.Template] = {}

    def reuse_nodes(self) -> None:
        """From now on, note which variables are looked up, so that HTML can be kept."""
        self.reuse, self.context_class = self.reuse or Reuse(), _NotingContext

    def get_template(self, name: Any, parent: str | None = None, globals: Any = None) -> jinja2.Template:
        if name not in self._loaded:
            self._loaded[name] = super().get_template(name, parent, globals)
        return self._loaded[name]


class _Undefined(jinja2.StrictUndefined):
    """Tells a misspelt field by the likely right one, rather than by the name of a class inside ssg."""

    __slots__ = ()

    @property
    def _undefined_message(self) -> str:
        owner, name = self._undefined_obj, self._undefined_name
        fields = owner if isinstance(owner, dict) else getattr(owner, "__match_args__", None)
        if not (fields := getattr(owner, "__struct_fields__", fields)) or self._undefined_hint:
            return super()._undefined_message
        return f"there is no field '{name}'. {suggest(str(name), map(str, fields))}"
