  index:
    cmd: python -m stages.index
    deps:
      - stages/index.py
      - pipeline/vqarc/answering
      - pipeline/vqarc/captioning
      - pipeline/vqarc/collection
      - pipeline/vqarc/config
      - pipeline/vqarc/context
      - pipeline/vqarc/datasets
      - pipeline/vqarc/hardware
      - pipeline/vqarc/io
      - pipeline/vqarc/models
      - pipeline/vqarc/readers
      - pipeline/vqarc/records
      - pipeline/vqarc/retrieval
      - pipeline/vqarc/text
      - pipeline/vqarc/training
      - pipeline/vqarc/views
      - data/fingerprints/focus.json
      - data/ingest/images.parquet
      - data/describe/paragraphs.parquet
    outs:
      - data/collection

  answer:
    cmd: python -m stages.answer
    deps:
      - stages/answer.py
      - pipeline/vqarc/answering
      - pipeline/vqarc/captioning
      - pipeline/vqarc/config
      - pipeline/vqarc/context
      - pipeline/vqarc/datasets
      - pipeline/vqarc/hardware
      - pipeline/vqarc/io
      - pipeline/vqarc/models
      - pipeline/vqarc/readers
      - pipeline/vqarc/records
      - pipeline/vqarc/retrieval
      - pipeline/vqarc/text
      - pipeline/vqarc/training
      - data/fingerprints/focus.json
      - ${dataset.path}
      - data/ingest/images.parquet
      - data/describe/paragraphs.parquet
    params:
      - dataset.path
      - focus
    outs:
      - results/answers.csv

artifacts:
  paragraphs:
    path: data/describe/paragraphs.parquet
    type: dataset
    desc: One row a sentence. Others read it with the caption source `file`.
  collection:
    path: data/collection
    type: dataset
    desc: The paragraphs and the pictures' vectors, for `vqarc find` and `vqarc ask`.
