"""python benchmarks/spacy_vectors.py LABELLED OUT: en_core_web_md's vectors, in GloVe's format.

Only the words of one labelled file are written. This needs spaCy, and nothing of ours.
"""

import re
import sys
from pathlib import Path

import spacy

if __name__ == "__main__":
    vocabulary = spacy.load(sys.argv[3] if len(sys.argv) > 3 else "en_core_web_md").vocab
    text = Path(sys.argv[1]).read_text("utf-8").lower()
    words = sorted({*re.findall(r"\w+(?=n't)|n't|'\w+|\w+|[^\w\s]", text)})
    with Path(sys.argv[2]).open("w", encoding="utf-8") as file:
        for word in filter(vocabulary.has_vector, words):
            print(word, *(f"{value:.5f}" for value in vocabulary.get_vector(word)), file=file)
