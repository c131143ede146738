# The paper's recipe for FVQA, in its three regimes. It needs `--squad FOLDER`.
base: [fvqa-qanet, recipes/qanet-paper]
retrieve: {ranker: none, candidates: 10000}
select: {max_facts: 10000, max_words: 100000}
pretrain:
  source: squad
  file: data/squad
  max_words: 400
  reader:
    size: paper
    word_match: false
    clues: false
    use_mentions: false
    max_span: 30
    dropout: 0.1
    epochs: 30
    learning_rate: 0.001
    average_decay: 0.9999
readers:
  span: {epochs: 20}
  scratch: {epochs: 20}
  squad-only: {}
every_reader: {window: 500, schedule: fvqa}
