"""``python -m simclust.cli``."""

import sys

from simclust.cli import main

if __name__ == "__main__":
    sys.exit(main())
