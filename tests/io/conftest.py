collect_ignore = ["fuzz.py"]  # --doctest-modules would import it
