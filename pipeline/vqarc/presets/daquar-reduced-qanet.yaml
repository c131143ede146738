# DAQUAR-Reduced, described by the detector alone.
dataset: {name: daquar-reduced, images: data/input/nyu_depth_images}
describe: {source: objects}
readers:
  open-ended: {head: open-ended, dropout: 0.2}
