"""Checks of the properties that the methods' guarantees rest on."""
