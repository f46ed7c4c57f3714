"""Readers, writers and the saved format."""

from simclust.io.exports import export
from simclust.io.reading import read
from simclust.io.saved import load, save

__all__ = ["export", "load", "read", "save"]
