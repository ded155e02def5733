"""The `pursuit` command, which is the same program as the one that Cargo builds."""

import signal
import sys

from . import _native


def main() -> int:
    # Python's own handler would put off Ctrl-C until the program has ended.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main(["pursuit", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
