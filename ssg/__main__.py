"""The `ssg` program, also as `python -m ssg`."""

import atexit
import os
import signal
import sys

from ssg.system.garbage import collect_rarely


def run() -> None:
    """Run the command line. Collecting cycles at the start, and freeing all at the end, took a fifth of a short run."""
    collect_rarely()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # As with Ctrl-C, nothing is left half written.
    succeeded = False

    @atexit.register  # Before any other handler, so that it runs after them, and after the threads have ended.
    def leave() -> None:
        if succeeded:
            for stream in filter(None, (sys.stdout, sys.stderr)):
                stream.flush()
            os._exit(0)

    from ssg.cli import main

    try:
        main()
    except SystemExit as end:
        succeeded = not end.code
        raise


if __name__ == "__main__":
    run()
