"""The public functions, and the choices that they make."""
