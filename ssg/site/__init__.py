"""Finds sources, plans their URLs, runs the stages and writes the site."""

from ssg.site.builder import SiteBuilder, build
from ssg.site.result import BuildResult

__all__ = ["BuildResult", "SiteBuilder", "build"]
