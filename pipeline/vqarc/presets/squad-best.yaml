# squad-qanet with a transformer in the place of the word vectors: `dvc repro pretrain`.
base: [squad-qanet]
pretrain:
  reader: {transformer: true, dropout: 0.1, epochs: 3, batch_size: 16, learning_rate: 0.002, tuning_rate: 0.0002, average_decay: 0.99}
