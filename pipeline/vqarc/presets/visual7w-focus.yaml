# visual7w-qanet with the published focus sentences.
base: [visual7w-qanet]
focus: {source: file, file: data/published/visual7w}
