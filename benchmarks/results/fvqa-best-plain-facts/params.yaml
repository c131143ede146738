# docs/params.md in the vqarc repository explains every key.
dataset:
  name: fvqa   # folder, daquar, daquar-reduced, fvqa, visual7w, cocoqa or module:function
  path: data/input
  images: data/input         # without pictures, repeat `path`
  validation_share: 0.1 # of the training images, if the dataset has no such split
  test_share: 0.2
  learn_from_validation: false
  subset: false # go on without the questions whose picture is missing
  swap_images: false # a control: ask about the wrong pictures
  plain_facts: true  # a control: word all facts by one pattern for each relation
  seed: 0

folds: [0, 1, 2, 3, 4]

describe:
  source: file  # objects, file, florence, visual-genome, coco, densecap, module:Class, or a+b
  profile: best # or best
  file: data/input/descriptions.jsonl
  captions_only: false
  detector: facebook/detr-resnet-50
  captioner:      # the profile's own
  precision: auto
  allow_missing: false # go on without the paragraphs of broken or undescribed images
  allow_changed: false # accept paragraphs written about another copy of the pictures
  ray:      # local, or a cluster's address
  workers: 2

  captioner_url:
focus:
  source: none # captioner or file
  file: data/none
  captioner: HuggingFaceTB/SmolVLM-500M-Instruct
  precision: auto

  captioner_url:
features:
  model:      # timm/vgg16.tv_in1k, for the cnn head

retrieve:
  ranker: neural # neural or none
  encoder: sentence-transformers/all-MiniLM-L6-v2
  query_types: 3
  cross_fit_parts: 5
  candidates: 50

select:
  max_words: 128
  max_facts: 8
  by_question: true # when cutting, keep the sentences that share words with the question

words:
  model: sentence-transformers/all-MiniLM-L6-v2
  file: data/none # a GloVe or word2vec file, used instead of the model

pretrain:
  source: file # squad, to pretrain here, or none
  file: data/published/squad
  max_words: 128
  reader: {clues: true, max_span: 15, dropout: 0.2, epochs: 12, learning_rate: 
      0.003, average_decay: 0.998}

readers:
  span:
    head: span # open-ended, multiple-choice, cnn or module:Class
    size: small # or paper
    transformer: false
    members: 1
    pretrained: true # if the checkpoint fits this reader
    word_match: true
    clues: true
    use_mentions: true
    max_span: 12
    separate_answers: true
    dropout: 0.1
    epochs: 4
    batch_size: 32
    learning_rate: 0.002
    schedule: linear
    average_decay: 0.99
    processes: 1
    seed: 0
evaluate:
  resamples: 1000
  seed: 0
  wups: false

report:
  examples: 60 # right and wrong answers shown for each reader
seeds:
- 0
