from simclust.arrays import Array

def strongest(
    rows: Array, columns: Array, weights: Array, shape: tuple[int, int], both_ways: bool
) -> tuple[Array, Array, Array]: ...
