"""Keeping the HTML of a page's nodes, for a preview that draws a growing log again with each new line.

A node's HTML is used again only if the node is equal, and so is every variable that its templates looked up.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from jinja2.runtime import Context
from markupsafe import Markup

from ssg.group.node import Node

_KEPT_CHARACTERS = 10_000_000


class _Drawn(NamedTuple):
    node: Node
    variables: dict[str, Any]
    html: Markup


class Reuse:
    """`names` must be given each name that a template looks up."""

    def __init__(self) -> None:
        self.names: set[str] = set()
        self._drawn: dict[tuple[str, str], _Drawn] = {}
        self._size = 0

    def context_class(self) -> type[Context]:
        """A Jinja context that does so."""
        reuse = self

        class Noting(Context):
            def resolve_or_missing(self, key: str) -> Any:
                reuse.names.add(key)
                return super().resolve_or_missing(key)

        return Noting

    def html(self, node: Node, scope: Mapping[str, Any], draw: Callable[[], Markup]) -> Markup:
        """What `draw` gives, which is `node` with the variables of `scope`."""
        key = node.template, node.id
        known = self._drawn.get(key)
        if not (known and known.node == node and known.variables == _values(scope, known.variables)):
            outer, self.names = self.names, set()
            try:
                html = draw()
            finally:
                own, self.names = self.names, outer
            self._size += len(html)
            if self._size > _KEPT_CHARACTERS:
                self._drawn, self._size = {}, 0
            known = self._drawn[key] = _Drawn(node, _values(scope, own - {"node"}), html)
        self.names.update(known.variables)
        return known.html


def _values(scope: Mapping[str, Any], names: Any) -> dict[str, Any]:
    return {name: scope.get(name, ...) for name in names}
