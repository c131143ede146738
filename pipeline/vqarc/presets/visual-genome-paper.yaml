# The paper's recipe for Visual Genome, on its human descriptions.
base: [recipes/qanet-paper]
dataset: {name: visual-genome}
describe: {source: visual-genome, file: data/input/region_descriptions.json}
readers:
  open-ended: {head: open-ended, attention_heads: 4, epochs: 30, schedule: visual-genome}
