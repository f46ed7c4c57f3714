"""Local alignment of protein and nucleotide sequences."""
