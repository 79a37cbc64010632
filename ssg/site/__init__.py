"""Finds sources, plans their URLs, runs the stages and writes the site.

The builder is imported on first use, as a single page needs none of it.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ssg.site.builder import SiteBuilder, build
    from ssg.site.result import BuildResult

__all__ = ["BuildResult", "SiteBuilder", "build"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from ssg.site import builder

    return getattr(builder, name)
