"""Algorithms that return labels."""
