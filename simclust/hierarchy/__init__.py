"""Algorithms that return a Tree."""
