# The CNN on your own pictures and questions.
base: [folder, recipes/cnn]
readers:
  cnn: {}
