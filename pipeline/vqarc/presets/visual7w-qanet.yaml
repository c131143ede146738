# Visual7W telling with the published `fast` paragraphs, which cover 1,200 of its images.
dataset: {name: visual7w, images: data/input/images}
describe: {source: file, file: data/published/visual7w, allow_changed: true}
readers:
  multiple-choice: {head: multiple-choice}
