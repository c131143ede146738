# The CNN on your own pictures and questions.
base: [recipes/cnn]
dataset: {name: folder, images: data/input/images}
readers:
  cnn: {}
