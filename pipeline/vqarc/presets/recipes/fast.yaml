# Where every new project departs from the defaults in params.py.
pretrain:
  source: file
  file: data/published/squad
  reader: {clues: true, max_span: 15, dropout: 0.2, epochs: 12, learning_rate: 0.003, average_decay: 0.998}
readers:
  span: {head: span, pretrained: auto, clues: true, separate_answers: true}
  open-ended: {head: open-ended}
