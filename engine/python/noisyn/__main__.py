"""The `noisyn` command."""

import signal
import sys

from . import _native


def main() -> None:
    # The command handles Ctrl-C itself, by giving its best result so far.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.main(["noisyn", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
