# FVQA with a span reader trained from scratch. It reads descriptions.jsonl if the folder has one.
dataset: {name: fvqa, images: data/input/new_dataset_release/images}
folds: [0, 1, 2, 3, 4]
describe: {source: file, file: data/input/descriptions.jsonl}
select: {max_facts: 16, max_words: 176}
readers:
  span: {head: span, pretrained: false, separate_answers: true}
