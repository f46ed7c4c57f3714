from simclust.arrays import Array
from simclust.hierarchy._chain import Clusters

class MatrixRows(Clusters):
    def __init__(
        self, values: Array, single: bool, condensed: bool, sign: float, sizes: Array
    ) -> None: ...
