# DAQUAR-All, described by the detector alone.
dataset: {name: daquar, images: data/input/nyu_depth_images}
describe: {source: objects}
readers:
  open-ended: {head: open-ended, dropout: 0.2}
