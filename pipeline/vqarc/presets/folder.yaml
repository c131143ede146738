# Your own pictures, questions and facts. The first reader starts from the shipped one.
dataset: {name: folder, images: data/input/images}
focus: {source: witnesses}
select: {max_words: 256}
readers:
  everyday: {head: candidates, pretrained: auto, clues: true, learning_rate: 0.001, tuning_rate: 0.0001}
  span: {head: span, epochs: 20}
  open-ended: {head: open-ended, epochs: 20}
