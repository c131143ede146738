# DAQUAR-All with the published `best` paragraphs and focus sentences. It needs no pictures.
dataset: {name: daquar, images: data/input/nyu_depth_images}
describe: {source: file, file: data/published/daquar, allow_changed: true}
focus: {source: file, file: data/published/daquar}
readers:
  open-ended: {head: open-ended, dropout: 0.2}
