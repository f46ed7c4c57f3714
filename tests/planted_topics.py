"""Short texts on two topics, each with two subtopics."""

import simclust as sc

TOPICS = {
    "cats": "animal fur paws kitten whiskers",
    "dogs": "animal fur paws puppy leash",
    "buses": "vehicle wheels engine driver fare",
    "trains": "vehicle wheels engine rails platform",
}


def topic_result():
    """Two clusters of 20 items."""
    ids = [f"{topic}-{number}" for topic in TOPICS for number in range(10)]
    labels = [name.split("-")[0] for name in ids]
    texts = [f"the {TOPICS[label]} word{place}" for place, label in enumerate(labels)]
    return sc.cluster(sc.Dataset(texts, ids, labels), "tfidf", k=2, method="average")
