# docs/params.md in the vqarc repository explains every key.
dataset:
  name: daquar # folder, daquar, daquar-reduced, fvqa, visual7w, cocoqa or module:function
  path: data/input
  images: data/input/nyu_depth_images # without pictures, repeat `path`
  validation_share: 0.1 # of the training images, if the dataset has no such split
  test_share: 0.2
  subset: false # go on without the questions whose picture is missing
  seed: 0

folds: [0]

describe:
  source: objects # objects, file, florence, visual-genome, coco, densecap, module:Class, or a+b
  profile: fast # or best
  file: data/none
  detector: facebook/detr-resnet-50
  captioner:      # the profile's own
  precision: auto
  allow_missing: false # go on without the paragraphs of broken or undescribed images
  allow_changed: false # accept paragraphs written about another copy of the pictures

focus:
  source: none # captioner or file
  file: data/none
  captioner: HuggingFaceTB/SmolVLM-500M-Instruct
  precision: auto

retrieve:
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

readers:
  open-ended:
    head: open-ended # open-ended, multiple-choice or module:Class
    size: small # or paper
    word_match: true
    use_mentions: true
    max_answers: 5000
    max_span: 12
    dropout: 0.2
    epochs: 8
    batch_size: 32
    learning_rate: 0.002
    schedule: linear
    average_decay: 0.99
    seed: 0
evaluate:
  resamples: 1000
  seed: 0

report:
  examples: 60 # right and wrong answers shown for each reader
