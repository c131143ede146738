# squad-qanet with a tuned transformer in the place of its frozen word vectors.
base: [squad-qanet]
pretrain:
  reader: {transformer: true, dropout: 0.1, epochs: 2, batch_size: 16, learning_rate: 0.002, tuning_rate: 0.0002, average_decay: 0.99}
