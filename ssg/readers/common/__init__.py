"""The parts that readers share. docs/adding-a-format.md shows them in use."""

from ssg.readers.common.blocks import add_blocks, block_file, content_blocks, split_content, user_parts
from ssg.readers.common.builder import MAX_SUBAGENT_DEPTH, Builder
from ssg.readers.common.calls import Call, parse_questions, parse_todos
from ssg.readers.common.diffs import (
    change_from_content,
    change_from_hunks,
    change_from_strings,
    changes_from_diff,
    changes_from_patch,
)
from ssg.readers.common.log import Log
from ssg.readers.common.media import file_from_base64, file_from_bytes, file_from_url
from ssg.readers.common.reads import FileRead, shell_command, shell_read, strip_line_numbers
from ssg.readers.common.scan import parse_json
from ssg.readers.common.tools import tool_kind
from ssg.readers.common.values import (
    as_dict,
    as_float,
    as_int,
    as_list,
    as_str,
    dicts,
    dig,
    first,
    first_str,
    parse_role,
    parse_time,
    to_text,
)

__all__ = [
    "MAX_SUBAGENT_DEPTH", "Builder", "Call", "FileRead", "Log", "add_blocks", "as_dict", "as_float", "as_int",
    "as_list", "as_str", "block_file", "change_from_content", "change_from_hunks", "change_from_strings",
    "changes_from_diff", "changes_from_patch", "content_blocks",
    "dicts", "dig", "file_from_base64", "file_from_bytes", "file_from_url",
    "first", "first_str", "parse_json", "parse_questions", "parse_role", "parse_time", "parse_todos", "shell_command",
    "shell_read", "split_content", "strip_line_numbers", "to_text", "tool_kind", "user_parts",
]  # fmt: skip
