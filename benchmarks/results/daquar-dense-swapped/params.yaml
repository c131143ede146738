# docs/params.md in the vqarc repository explains every key.
dataset:
  name: daquar # folder, daquar, daquar-reduced, fvqa, visual7w, cocoqa or module:function
  path: data/input
  images: data/input/nyu_depth_images # without pictures, repeat `path`
  validation_share: 0.1 # of the training images, if the dataset has no such split
  test_share: 0.2
  learn_from_validation: false
  subset: false # go on without the questions whose picture is missing
  swap_images: true  # a control: ask about the wrong pictures
  plain_facts: false # a control: word all facts by one pattern for each relation
  seed: 0

folds: [0]

describe:
  source: file  # dense, objects, file, florence, visual-genome, coco, densecap, module:Class, or a+b
  profile: fast # fast or best
  file: data/published/daquar
  captions_only: false
  detector: facebook/detr-resnet-50
  captioner:      # the profile's own
  precision: auto
  allow_missing: false # go on without the paragraphs of broken or undescribed images
  allow_changed: true  # accept paragraphs written about another copy of the pictures
  ray:      # local, or a cluster's address
  workers: 2

  captioner_url:
focus:
  source: none # none, captioner or file
  file: data/none
  captioner: HuggingFaceTB/SmolVLM-500M-Instruct
  precision: auto

  captioner_url:
features:
  model:      # for the cnn head, such as timm/vgg16.tv_in1k

retrieve:
  ranker: linear # linear, neural or none
  encoder: sentence-transformers/all-MiniLM-L6-v2
  query_types: 3
  cross_fit_parts: 5
  candidates: 50

select:
  max_words: 128
  max_facts: 6
  by_question: true # when cutting, keep the sentences that share words with the question

words:
  model: sentence-transformers/all-MiniLM-L6-v2
  file: data/none # a GloVe or word2vec file, used instead of the model

pretrain:
  source: file # file, none, or squad to pretrain here
  file: data/published/squad
  max_words: 128
  reader: {clues: true, max_span: 15, dropout: 0.2, epochs: 12, learning_rate: 
      0.003, average_decay: 0.998}

readers:
  open-ended:
    head: open-ended
    size: small
    transformer: false
    members: 1
    pretrained: false
    word_match: true
    clues: false
    use_mentions: true
    max_answers: 5000
    dropout: 0.2
    epochs: 8
    batch_size: 32
    learning_rate: 0.002
    schedule: linear
    average_decay: 0.99
    processes: 1
    seed: 0

evaluate:
  resamples: 1000
  seed: 0
  wups: true

report:
  examples: 60 # right and wrong answers shown for each reader
seeds:
- 0
