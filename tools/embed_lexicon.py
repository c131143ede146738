"""Make the vectors of the dense source's lexicon, which come with the package.

python tools/embed_lexicon.py
"""

import numpy as np
import safetensors.numpy

from vqarc.captioning.dense import lexicon
from vqarc.captioning.matcher import Matcher

GROUPS = ("names", "places", "activities", "colors", "materials", "media", "weather", "times", "settings")

if __name__ == "__main__":
    matcher = Matcher("auto")
    vectors = {lexicon.vector_key(matcher, g): lexicon.embed(matcher, g).astype(np.float16) for g in GROUPS}
    safetensors.numpy.save_file(vectors, lexicon.VECTORS)
