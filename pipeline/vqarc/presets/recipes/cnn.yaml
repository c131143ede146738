# The CNN of Ma, Lu and Li on stored VGG features, and its three ablations.
describe: {source: none}
features: {model: timm/vgg16.tv_in1k}
pretrain: {source: none, file: data/none}
readers:
  cnn: {head: cnn}
  concatenation: {head: cnn, fusion: concatenation}
  no-image: {head: cnn, fusion: no-image}
  shuffled: {head: cnn, shuffle_test_words: true}
every_reader: {optimizer: sgd, batch_size: 100, dropout: 0.1, learning_rate: 0.05, epochs: 10}
evaluate: {wups: true}
