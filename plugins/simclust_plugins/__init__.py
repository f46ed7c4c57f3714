"""The built-in similarities, one family a file."""
