"""Puts the secret scanner's rules in the package, so that no first run has to wait for them."""

import runpy
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ExportRules(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        """The file goes in the source tree, where an editable install finds it too."""
        export = runpy.run_path(str(Path(self.root, "ssg/redact/scanner/export.py")))
        name = f"ssg/redact/scanner/{export['FILE_NAME']}"
        Path(self.root, name).write_bytes(export["export_rules"]())
        build_data["artifacts"].append(f"/{name}")
