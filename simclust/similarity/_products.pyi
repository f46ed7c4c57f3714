from simclust.arrays import Array

def best_products(
    queries: tuple[Array, ...], postings: tuple[Array, ...], own: Array, n: int, size: int
) -> tuple[Array, Array]: ...
