# docs/params.md in the vqarc repository explains every key.
dataset:
  name: sample
  path: data/sample
  images: data/sample/images
  validation_share: 0.1
  test_share: 0.2
  learn_from_validation: false
  subset: false
  swap_images: false
  plain_facts: false
  seed: 0

folds:
- 0

seeds:
- 0

describe:
  source: dense
  profile: fast
  file: data/none
  captions_only: false
  detector: facebook/detr-resnet-50
  captioner: null
  captioner_url: null
  precision: auto
  allow_missing: false
  allow_changed: false
  ray: null
  workers: 2

focus:
  source: none
  file: data/none
  captioner: HuggingFaceTB/SmolVLM-500M-Instruct
  captioner_url: null
  precision: auto

features:
  model: null

retrieve:
  ranker: linear
  encoder: sentence-transformers/all-MiniLM-L6-v2
  query_types: 3
  cross_fit_parts: 5
  candidates: 50

select:
  max_words: 128
  max_facts: 6
  by_question: true
  geometry: false

words:
  model: sentence-transformers/all-MiniLM-L6-v2
  file: data/none

pretrain:
  source: squad
  file: data/input
  max_words: 128
  reader:
    head: span
    members: 1
    dropout: 0.1
    epochs: 3
    batch_size: 16
    optimizer: adamw
    learning_rate: 0.002
    tuning_rate: 0.0002
    schedule: linear
    average_decay: 0.99
    shuffle_test_words: false
    processes: 1
    seed: 0
    size: small
    attention_heads: null
    transformer: true
    pretrained: false
    word_match: true
    clues: true
    window: null
    use_mentions: true
    max_span: 15
    separate_answers: false

readers:
  span:
    head: span
    members: 1
    dropout: 0.1
    epochs: 8
    batch_size: 32
    optimizer: adamw
    learning_rate: 0.002
    tuning_rate: 0.0001
    schedule: linear
    average_decay: 0.99
    shuffle_test_words: false
    processes: 1
    seed: 0
    size: small
    attention_heads: null
    transformer: false
    pretrained: auto
    word_match: true
    clues: true
    window: null
    use_mentions: true
    max_span: 12
    separate_answers: true
  open-ended:
    head: open-ended
    members: 1
    dropout: 0.1
    epochs: 8
    batch_size: 32
    optimizer: adamw
    learning_rate: 0.002
    tuning_rate: 0.0001
    schedule: linear
    average_decay: 0.99
    shuffle_test_words: false
    processes: 1
    seed: 0
    size: small
    attention_heads: null
    transformer: false
    pretrained: false
    word_match: true
    clues: false
    window: null
    use_mentions: true
    max_answers: 5000

evaluate:
  resamples: 1000
  seed: 0
  wups: false

report:
  examples: 6000
