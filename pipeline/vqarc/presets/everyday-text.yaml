# The first step to the shipped reader: what people answer, learnt from questions without pictures.
dataset: {name: folder, validation_share: 0.02, test_share: 0.01}
describe: {source: none}
pretrain: {source: none, file: data/none}
readers:
  everyday: {head: candidates, pretrained: false, epochs: 5, batch_size: 256, tuning_rate: 0.002}
