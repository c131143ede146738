# The paper's recipe for Visual7W, on Visual Genome's human descriptions.
base: [visual7w-qanet, recipes/qanet-paper]
describe: {source: visual-genome, file: data/input/region_descriptions.json, allow_changed: false}
every_reader: {attention_heads: 4, epochs: 30, schedule: visual-genome}
