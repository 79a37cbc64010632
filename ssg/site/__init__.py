"""Finds sources, plans their URLs, runs the stages and writes the site."""

from ssg.site.builder import Builder, BuildResult, build

__all__ = ["BuildResult", "Builder", "build"]
