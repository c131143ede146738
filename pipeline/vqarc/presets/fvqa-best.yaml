# FVQA with the neural ranker and two readers, which learn from the validation pictures too.
base: [fvqa-qanet]
dataset: {validation_share: 0}
retrieve: {ranker: neural}
readers:
  span: {members: 2}
