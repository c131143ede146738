# COCO-QA read from COCO's own captions. Its questions were made from them, so this tests reading.
dataset: {name: cocoqa}
describe: {source: coco, file: data/input/captions_val2014.json}
readers:
  open-ended: {head: open-ended}
