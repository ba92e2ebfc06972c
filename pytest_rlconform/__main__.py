"""`python -m pytest_rlconform` is the `rlconform` command."""

import sys

from .commands import main

if __name__ == "__main__":
    sys.exit(main())
