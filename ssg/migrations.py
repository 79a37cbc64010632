"""What today's code must know of data that an earlier release stored.

Each function says which release wrote the data. The copies in `tests/promises/released/` show it as it was written.
"""

_FEWEST_WORDS_OF_REQUEST = 5


def is_command_with_request(kind: str, title: str) -> bool:
    """Whether a notice is a slash command that carries a request, such as `/goal make all the tests pass`.

    Release 1.0 stored these as notices, where later ones store a prompt. They count as prompts for a page's title and
    its outline. They are not turned into prompts when the copy is read, since that would change the pages and the
    anchors that were published from it.
    """
    return kind == "command" and len(title.split(maxsplit=_FEWEST_WORDS_OF_REQUEST)) >= _FEWEST_WORDS_OF_REQUEST
