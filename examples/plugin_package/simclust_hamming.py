"""After `pip install` of this folder: simclust cluster FILE --similarity hamming"""

from simclust.similarity import ItemError, Ragged, Similarity, as_strings, kernel


class Hamming(Similarity):
    """The number of places where two strings of one length differ."""

    symmetric = True
    is_distance = True

    def fit(self, items):
        self.state = {"length": len(items[0])}
        return self

    def encode(self, items):
        for position, text in enumerate(as_strings(items)):
            if len(text) != self.state["length"]:
                raise ItemError(position, f"is not {self.state['length']} letters long")
        return Ragged.from_strings(items).values.reshape(len(items), -1).copy()

    def tile(self, a, b, out):
        count_differences(a, b, out)


@kernel
def count_differences(a, b, out):
    for i in range(len(a)):
        for j in range(len(b)):
            count = 0
            for place in range(a.shape[1]):
                count += a[i, place] != b[j, place]
            out[i, j] = count
