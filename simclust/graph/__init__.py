"""Tiles of similarities, gathered into a dense matrix or a neighbour graph."""
