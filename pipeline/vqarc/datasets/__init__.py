"""Dataset loaders, and the ingest step that writes them as tables."""

LOADERS = {
    "sample": "vqarc.datasets.sample:load",
    "folder": "vqarc.datasets.folder:load",
    "daquar": "vqarc.datasets.daquar:load_all",
    "daquar-reduced": "vqarc.datasets.daquar:load_reduced",
    "fvqa": "vqarc.datasets.fvqa:load",
    "visual7w": "vqarc.datasets.visual7w:load",
    "visual-genome": "vqarc.datasets.visual_genome:load",
    "cocoqa": "vqarc.datasets.cocoqa:load",
}
FOLD_COUNTS = {"fvqa": 5}  # every other dataset has one
