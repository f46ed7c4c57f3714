"""Whether a similarity or a data set can be clustered."""
