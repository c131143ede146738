"""Caption sources: pictures in, sentences out."""

SOURCES = {
    "dense": "vqarc.describe.dense:Dense",
    "objects": "vqarc.describe.objects:Objects",
    "florence": "vqarc.describe.florence:Florence",
    "file": "vqarc.describe.imported:ParagraphsFile",
    "visual-genome": "vqarc.describe.imported:VisualGenomeRegions",
    "coco": "vqarc.describe.imported:CocoCaptions",
    "densecap": "vqarc.describe.imported:DenseCapResults",
    "none": "vqarc.describe.sources:Nothing",
}
FILE_SOURCES = {name for name, target in SOURCES.items() if ".imported:" in target}
