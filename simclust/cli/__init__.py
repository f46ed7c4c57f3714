"""The ``simclust`` command."""

from simclust.cli.process import main

__all__ = ["main"]
