"""Cluster texts, split a cluster that is too broad, and place a new text."""

import simclust as sc

notes = {
    "loaf": "Knead the dough and bake the bread in a hot oven",
    "rolls": "Let the dough rise, then bake the rolls in the oven",
    "soup": "Simmer onions in stock for a hot soup",
    "stew": "Brown the onions, add stock and simmer the stew",
    "moons": "The telescope shows four moons of Jupiter",
    "rings": "Point the telescope at Saturn to see rings and moons",
}

result = sc.cluster(notes, "tfidf", k=2)
print(dict(zip(result.ids, result.labels.tolist(), strict=True)))

pruning = result.pruning
pruning.split(pruning.nodes[0])
print("After a split:", pruning.labels.tolist())

print("A new note joins cluster", result.assign(["Saturn through a small telescope"])[0])
