from simclust.arrays import Array
from simclust.hierarchy._chain import Clusters

class GraphRows(Clusters):
    def __init__(self, starts: Array, targets: Array, totals: Array, sizes: Array) -> None: ...
