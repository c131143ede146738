# Pretraining on SQuAD: `dvc repro pretrain`. The later stages try the result on the sample.
dataset: {path: data/sample, images: data/sample/images}
pretrain: {source: squad, file: data/input}
