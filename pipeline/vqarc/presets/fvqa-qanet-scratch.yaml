# FVQA with a span reader trained from scratch. It reads descriptions.jsonl if the folder has one.
dataset: {name: fvqa, images: data/input/new_dataset_release/images}
folds: [0, 1, 2, 3, 4]
describe: {source: file, file: data/input/descriptions.jsonl}
readers:
  span: {head: span, pretrained: false, separate_answers: false}
