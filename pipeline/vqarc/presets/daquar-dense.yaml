# DAQUAR-All with the published paragraphs. It needs no pictures.
dataset: {name: daquar, images: data/input/nyu_depth_images}
describe: {source: file, file: data/published/daquar, allow_changed: true}
select: {geometry: true}
readers:
  open-ended: {head: open-ended, dropout: 0.2, epochs: 6}
evaluate: {wups: true}
