"""The built-in dataset loaders, caption sources and readers. Each is imported only when used."""

LOADERS = {
    "sample": "vqarc.datasets.folder:load",
    "folder": "vqarc.datasets.folder:load",
    "daquar": "vqarc.datasets.daquar:load_all",
    "daquar-reduced": "vqarc.datasets.daquar:load_reduced",
    "fvqa": "vqarc.datasets.fvqa:load",
    "visual7w": "vqarc.datasets.visual7w:load",
    "visual-genome": "vqarc.datasets.visual_genome:load",
    "cocoqa": "vqarc.datasets.cocoqa:load",
    "vqav2": "vqarc.datasets.vqa:load_vqav2",
    "okvqa": "vqarc.datasets.vqa:load_okvqa",
    "aokvqa": "vqarc.datasets.vqa:load_aokvqa",
    "aokvqa-direct": "vqarc.datasets.vqa:load_aokvqa_direct",
    "pope": "vqarc.datasets.vqa:load_pope",
}
UNLABELLED = "unlabelled"  # a dataset with no answers, whose project has a pipeline of its own
FOLD_COUNTS = {"fvqa": 5}  # every other dataset has one
SOURCES = {
    "dense": "vqarc.captioning.dense.source:Dense",
    "objects": "vqarc.captioning.objects:Objects",
    "text": "vqarc.captioning.text:Text",
    "florence": "vqarc.captioning.florence:Florence",
    "file": "vqarc.captioning.imported:ParagraphsFile",
    "visual-genome": "vqarc.captioning.imported:VisualGenomeRegions",
    "coco": "vqarc.captioning.imported:CocoCaptions",
    "densecap": "vqarc.captioning.imported:DenseCapResults",
    "none": "vqarc.captioning.sources:Nothing",
}
FILE_SOURCES = {name for name, target in SOURCES.items() if ".imported:" in target}
HEADS = {
    "span": "vqarc.readers.span:SpanReader",
    "open-ended": "vqarc.readers.open_ended:OpenEndedReader",
    "multiple-choice": "vqarc.readers.multiple_choice:MultipleChoiceReader",
    "candidates": "vqarc.readers.candidates:CandidateReader",
    "cnn": "vqarc.readers.cnn:CnnReader",
    "llm": "vqarc.readers.llm:LlmReader",
}
