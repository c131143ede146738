# docs/params.md in the vqarc repository explains every key.
dataset:
  name: visual7w
  path: data/input
  images: data/input/images
  validation_share: 0.1
  test_share: 0.2
  learn_from_validation: true
  subset: false
  swap_images: false
  plain_facts: false
  seed: 0

folds:
- 0

seeds:
- 0
- 1
- 2

describe:
  source: file
  profile: best
  file: data/published/visual7w
  captions_only: false
  detector: facebook/detr-resnet-50
  captioner: null
  captioner_url: null
  precision: auto
  allow_missing: false
  allow_changed: true
  ray: null
  workers: 2

focus:
  source: file
  file: data/published/visual7w
  captioner: HuggingFaceTB/SmolVLM-500M-Instruct
  captioner_url: null
  precision: auto

features:
  model: null

retrieve:
  ranker: neural
  encoder: sentence-transformers/all-MiniLM-L6-v2
  query_types: 3
  cross_fit_parts: 5
  candidates: 50

select:
  max_words: 128
  max_facts: 8
  by_question: true
  geometry: false

words:
  model: sentence-transformers/all-MiniLM-L6-v2
  file: data/none

pretrain:
  source: file
  file: data/published/squad
  max_words: 128
  reader:
    head: span
    members: 1
    dropout: 0.2
    epochs: 12
    batch_size: 32
    optimizer: adamw
    learning_rate: 0.003
    tuning_rate: 0.0001
    schedule: linear
    average_decay: 0.998
    shuffle_test_words: false
    processes: 1
    seed: 0
    size: small
    attention_heads: null
    transformer: false
    pretrained: false
    word_match: true
    clues: true
    window: null
    use_mentions: true
    max_span: 15
    separate_answers: false

readers:
  multiple-choice:
    head: multiple-choice
    members: 1
    dropout: 0.1
    epochs: 3
    batch_size: 16
    optimizer: adamw
    learning_rate: 0.001
    tuning_rate: 0.0001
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

evaluate:
  resamples: 1000
  seed: 0
  wups: false

report:
  examples: 6000
