# The shipped reader. Set pretrain.file to the model folder that everyday-text made.
dataset: {name: folder, images: data/input/images, learn_from_validation: true, test_share: 0.01}
focus: {source: witnesses}
select: {max_words: 256}
readers:
  everyday: {head: candidates, pretrained: true, epochs: 4, learning_rate: 0.003, tuning_rate: 0.00002}
