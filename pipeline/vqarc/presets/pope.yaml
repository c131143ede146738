# POPE has no training questions, so a language model reads.
dataset: {name: pope}
focus: {source: captioner}
readers:
  llm: {head: llm}
