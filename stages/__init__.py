"""One thin script for each of DVC's stages."""

from vqarc.startup import hurry

hurry()
