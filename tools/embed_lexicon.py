"""Make the vectors of the dense source's lexicon, which come with the package.

python tools/embed_lexicon.py

Run it after a change to lexicon.yaml or to the shipped reader, whose answers are among the words.
"""

import numpy as np
import safetensors.numpy

from vqarc.captioning.dense import lexicon
from vqarc.captioning.matcher import Matcher

if __name__ == "__main__":
    matcher, vectors = Matcher("auto"), {}
    for group in lexicon.GROUPS:
        embedded = lexicon.embed_anew(matcher, group, lexicon.words(group))
        vectors[lexicon.vector_key(matcher, group)] = embedded.astype(np.float16)
    lexicon.VECTORS.write_bytes(safetensors.numpy.save(vectors))
