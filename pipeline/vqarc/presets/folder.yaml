# Your own pictures, questions and facts.
dataset: {name: folder, images: data/input/images}
readers:
  span: {head: span, epochs: 20}
  open-ended: {head: open-ended, epochs: 20}
