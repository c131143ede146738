# The length study on FVQA's first fold. Set select.max_words to 250, 300, 500, 750 or 1000.
base: [fvqa-qanet]
folds: [0]
retrieve: {candidates: 200}
select: {max_facts: 200, max_words: 500}
readers:
  span: {epochs: 1}
