"""Traffic of several shapes, made from real utterances. Each is the same on every run."""

from random import Random

Texts = list[str]


def long_messages(real: Texts, count: int) -> Texts:
    rng = Random(0)
    return [" ".join(rng.choices(real, k=5)) for _ in range(count)]


def spliced(real: Texts, count: int) -> Texts:
    """Distinct texts, each the start of one real utterance and the end of another."""
    rng, texts = Random(0), {}
    while len(texts) < count:
        texts[splice(*rng.choices(real, k=2))] = None
    return list(texts)


def splice(first: str, second: str) -> str:
    a, b = first.split(), second.split()
    return " ".join(a[: (len(a) + 1) // 2] + b[len(b) // 2 :])


def near_identical(real: Texts, count: int) -> Texts:
    return _with_random_words("Please book me a table for two tonight, ", 2, real, count)


def unrelated(real: Texts, count: int) -> Texts:
    return _with_random_words("", 10, real, count)


def _with_random_words(opening: str, words: int, real: Texts, count: int) -> Texts:
    used = {word for text in real for word in text.lower().split()}
    rng, short, texts = Random(0), sorted(w for w in used if w.isalpha() and len(w) < 6), {}
    while len(texts) < count:
        texts[opening + " ".join(rng.sample(short, words))] = None
    return list(texts)
