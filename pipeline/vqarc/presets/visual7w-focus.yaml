# visual7w-qanet with the published focus sentences.
dataset: {name: visual7w, images: data/input/images}
describe: {source: file, file: data/published/visual7w, allow_changed: true}
focus: {source: file, file: data/published/visual7w}
readers:
  multiple-choice: {head: multiple-choice}
