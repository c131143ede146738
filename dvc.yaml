# Each stage lists the code, data and params that it reads; tests/test_stage_graph.py checks that.
stages:
  check:
    cmd: python -m stages.check
    deps:
      - stages/check.py
      - params.yaml
      - watched # and no code: in a temporary copy, this stage restores the link to that
    outs: # uncached, so that this stage really runs in a fresh copy
      - data/fingerprints/ingest.json: {cache: false}
      - data/fingerprints/describe.json: {cache: false}
      - data/fingerprints/focus.json: {cache: false}
      - data/fingerprints/features.json: {cache: false}
      - data/fingerprints/vectors.json: {cache: false}
      - data/fingerprints/retrieve.json: {cache: false}
      - data/fingerprints/train.json: {cache: false}

  ingest:
    cmd: python -m stages.ingest
    deps:
      - stages/ingest.py
      - pipeline/vqarc/config
      - pipeline/vqarc/datasets
      - pipeline/vqarc/io
      - pipeline/vqarc/records
      - pipeline/vqarc/text
      - plugins
      - data/fingerprints/ingest.json
      - ${dataset.path}
      - ${dataset.images}
    params:
      - dataset
    outs:
      - data/ingest

  describe:
    cmd: python -m stages.describe
    deps:
      - stages/describe.py
      - pipeline/vqarc/captioning
      - pipeline/vqarc/config
      - pipeline/vqarc/hardware
      - pipeline/vqarc/io
      - pipeline/vqarc/records
      - pipeline/vqarc/text
      - plugins
      - data/fingerprints/describe.json
      - data/ingest/images.parquet
      - ${describe.file}
    params:
      - describe
    outs:
      - data/describe/paragraphs.parquet

  focus:
    cmd: python -m stages.focus
    deps:
      - stages/focus.py
      - pipeline/vqarc/captioning
      - pipeline/vqarc/config
      - pipeline/vqarc/hardware
      - pipeline/vqarc/io
      - pipeline/vqarc/records
      - pipeline/vqarc/text
      - plugins
      - data/fingerprints/focus.json
      - data/ingest/images.parquet
      - data/ingest/questions.parquet
      - ${focus.file}
    params:
      - focus
      - describe.ray
      - describe.workers
      - describe.allow_missing
      - describe.allow_changed
    outs:
      - data/focus/focus.parquet

  features:
    cmd: python -m stages.features
    deps:
      - stages/features.py
      - pipeline/vqarc/captioning/cluster.py
      - pipeline/vqarc/captioning/image_features.py
      - pipeline/vqarc/config
      - pipeline/vqarc/hardware
      - pipeline/vqarc/io
      - pipeline/vqarc/records
      - data/fingerprints/features.json
      - data/ingest/images.parquet
    params:
      - features
      - describe.ray
      - describe.workers
      - describe.allow_missing
    outs:
      - data/features/features.parquet

  vectors:
    cmd: python -m stages.vectors
    deps:
      - stages/vectors.py
      - pipeline/vqarc/config
      - pipeline/vqarc/context/vectors.py
      - pipeline/vqarc/io
      - plugins
      - data/fingerprints/vectors.json
      - ${words.file}
    params:
      - words
    outs:
      - data/vectors

  pretrain:
    cmd: python -m stages.pretrain
    deps:
      - stages/pretrain.py
      - pipeline/vqarc/captioning/phrases.py
      - pipeline/vqarc/captioning/cluster.py
      - pipeline/vqarc/captioning/image_features.py
      - pipeline/vqarc/config
      - pipeline/vqarc/context
      - pipeline/vqarc/datasets/squad.py
      - pipeline/vqarc/datasets/squad_scores.py
      - pipeline/vqarc/hardware
      - pipeline/vqarc/io
      - pipeline/vqarc/models
      - pipeline/vqarc/readers/base.py
      - pipeline/vqarc/readers/batching.py
      - pipeline/vqarc/readers/ensemble.py
      - pipeline/vqarc/readers/language_model.py
      - pipeline/vqarc/readers/predict.py
      - pipeline/vqarc/readers/reader.py
      - pipeline/vqarc/readers/seq2seq.py
      - pipeline/vqarc/readers/span.py
      - pipeline/vqarc/readers/windows.py
      - pipeline/vqarc/records
      - pipeline/vqarc/text
      - pipeline/vqarc/training
      - data/vectors
      - ${pretrain.file}
    params:
      - pretrain
    outs:
      - data/pretrained

  fit_retriever:
    foreach: ${folds}
    do:
      cmd: python -m stages.fit_retriever --fold ${item}
      deps:
        - stages/fit_retriever.py
        - pipeline/vqarc/config
        - pipeline/vqarc/hardware
        - pipeline/vqarc/io
        - pipeline/vqarc/records
        - pipeline/vqarc/retrieval
        - pipeline/vqarc/text
        - data/fingerprints/retrieve.json
        - data/ingest/questions.parquet
        - data/ingest/splits.parquet
        - data/ingest/labels.parquet
        - data/ingest/facts.parquet
        - data/describe/paragraphs.parquet
      params:
        - retrieve
      outs:
        - data/retrievers/fold${item}
        - data/retrievers/fold${item}.held_out.parquet

  retrieve:
    foreach: ${folds}
    do:
      cmd: python -m stages.retrieve --fold ${item}
      deps:
        - stages/retrieve.py
        - pipeline/vqarc/captioning
        - pipeline/vqarc/config
        - pipeline/vqarc/context/builder.py
        - pipeline/vqarc/context/geometry.py
        - pipeline/vqarc/context/select.py
        - pipeline/vqarc/hardware
        - pipeline/vqarc/io
        - pipeline/vqarc/records
        - pipeline/vqarc/retrieval
        - pipeline/vqarc/text
        - data/fingerprints/retrieve.json
        - data/ingest/questions.parquet
        - data/ingest/splits.parquet
        - data/ingest/facts.parquet
        - data/describe/paragraphs.parquet
        - data/retrievers/fold${item}
        - data/retrievers/fold${item}.held_out.parquet
      params:
        - retrieve
      outs:
        - data/candidates/fold${item}.parquet

  select:
    foreach: ${folds}
    do:
      cmd: python -m stages.select --fold ${item}
      deps:
        - stages/select.py
        - pipeline/vqarc/captioning
        - pipeline/vqarc/config
        - pipeline/vqarc/context/builder.py
        - pipeline/vqarc/context/provenance.py
        - pipeline/vqarc/context/geometry.py
        - pipeline/vqarc/context/select.py
        - pipeline/vqarc/hardware
        - pipeline/vqarc/io
        - pipeline/vqarc/records
        - pipeline/vqarc/retrieval
        - pipeline/vqarc/text
        - data/ingest/questions.parquet
        - data/ingest/splits.parquet
        - data/ingest/facts.parquet
        - data/describe/paragraphs.parquet
        - data/focus/focus.parquet
        - data/candidates/fold${item}.parquet
      params:
        - select
        - describe.source
        - describe.profile
        - describe.captions_only
        - describe.detector
        - describe.captioner
        - describe.captioner_url
        - describe.precision
        - focus.source
        - focus.captioner
        - focus.precision
      outs:
        - data/contexts/fold${item}

  tokenize:
    foreach: ${folds}
    do:
      cmd: python -m stages.tokenize --fold ${item}
      deps:
        - stages/tokenize.py
        - pipeline/vqarc/config
        - pipeline/vqarc/context/tokenize.py
        - pipeline/vqarc/context/vectors.py
        - pipeline/vqarc/io
        - pipeline/vqarc/records
        - pipeline/vqarc/text
        - data/ingest/questions.parquet
        - data/ingest/splits.parquet
        - data/contexts/fold${item}
        - data/vectors
      outs:
        - data/tokens/fold${item}

  baseline:
    foreach: ${folds}
    do:
      cmd: python -m stages.baseline --fold ${item}
      deps:
        - stages/baseline.py
        - pipeline/vqarc/config
        - pipeline/vqarc/evaluation/baseline.py
        - pipeline/vqarc/io
        - pipeline/vqarc/records
        - pipeline/vqarc/text
        - data/ingest/questions.parquet
        - data/ingest/splits.parquet
        - data/ingest/labels.parquet
      outs:
        - data/baseline/fold${item}.parquet

  train:
    matrix:
      reader: ${readers}
      fold: ${folds}
    cmd: python -m stages.train --reader ${item.reader} --fold ${item.fold}
    deps:
      - stages/train.py
      - pipeline/vqarc/captioning/cluster.py
      - pipeline/vqarc/captioning/image_features.py
      - pipeline/vqarc/config
      - pipeline/vqarc/context
      - pipeline/vqarc/hardware
      - pipeline/vqarc/io
      - pipeline/vqarc/models
      - pipeline/vqarc/readers
      - pipeline/vqarc/records
      - pipeline/vqarc/text
      - pipeline/vqarc/training
      - plugins
      - data/fingerprints/train.json
      - data/features/features.parquet
      - data/ingest/images.parquet
      - data/ingest/splits.parquet
      - data/ingest/labels.parquet
      - data/ingest/facts.parquet
      - data/retrievers/fold${item.fold}
      - data/tokens/fold${item.fold}
      - data/vectors
      - data/pretrained
    params:
      - readers.${item.reader}
      - seeds
    outs:
      - models/${item.reader}/fold${item.fold}
      - data/speed/${item.reader}/fold${item.fold}-train.json
    plots:
      - data/curves/${item.reader}/fold${item.fold}/plots
    metrics:
      - data/curves/${item.reader}/fold${item.fold}/metrics.json

  predict:
    matrix:
      reader: ${readers}
      fold: ${folds}
    cmd: python -m stages.predict --reader ${item.reader} --fold ${item.fold}
    deps:
      - stages/predict.py
      - pipeline/vqarc/captioning/cluster.py
      - pipeline/vqarc/captioning/image_features.py
      - pipeline/vqarc/config
      - pipeline/vqarc/context
      - pipeline/vqarc/hardware
      - pipeline/vqarc/io
      - pipeline/vqarc/models
      - pipeline/vqarc/readers
      - pipeline/vqarc/records
      - pipeline/vqarc/text
      - pipeline/vqarc/training/checkpoint.py
      - pipeline/vqarc/training/model_folder.py
      - plugins
      - data/fingerprints/train.json
      - data/features/features.parquet
      - data/ingest/images.parquet
      - data/ingest/splits.parquet
      - data/tokens/fold${item.fold}
      - models/${item.reader}/fold${item.fold}
    params:
      - readers.${item.reader}
      - seeds
    outs:
      - data/predictions/${item.reader}/fold${item.fold}.parquet
      - data/speed/${item.reader}/fold${item.fold}-predict.json

  evaluate:
    foreach: ${readers}
    do:
      cmd: python -m stages.evaluate --reader ${key}
      deps:
        - stages/evaluate.py
        - pipeline/vqarc/config
        - pipeline/vqarc/evaluation
        - pipeline/vqarc/io
        - pipeline/vqarc/records
        - pipeline/vqarc/text
        - data/ingest/questions.parquet
        - data/ingest/splits.parquet
        - data/ingest/labels.parquet
        - data/ingest/test_labels.parquet
        - data/describe/paragraphs.parquet
        - data/focus/focus.parquet
        - data/candidates
        - data/contexts
        - data/baseline
        - data/predictions/${key}
      params:
        - folds
        - seeds
        - evaluate
      outs:
        - results/${key}/metrics.json
        - results/${key}/predictions.csv
        - results/${key}/errors.parquet
        - results/${key}/submission
      metrics:
        - results/${key}/summary.json

  report:
    cmd: python -m stages.report
    deps:
      - stages/report.py
      - pipeline/vqarc/app/report
      - pipeline/vqarc/config
      - pipeline/vqarc/evaluation
      - pipeline/vqarc/io
      - pipeline/vqarc/records
      - pipeline/vqarc/text
      - pipeline/vqarc/views
      - data/ingest
      - data/describe/paragraphs.parquet
      - data/focus/focus.parquet
      - data/candidates
      - data/contexts
      - data/baseline
      - data/curves
      - data/predictions
      - results
    params:
      - folds
      - readers
      - report
    outs:
      - report.html
      - tables.md

artifacts:
  paragraphs:
    path: data/describe/paragraphs.parquet
    type: dataset
    desc: One row a sentence. Others read it with the caption source `file`.
  models:
    path: models
    type: model
    desc: A self-contained folder for each reader and fold, for `vqarc ask --run`.
