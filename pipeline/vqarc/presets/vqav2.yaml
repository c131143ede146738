# VQAv2, read by a QANet and by a language model.
dataset: {name: vqav2}
focus: {source: captioner}
readers:
  open-ended: {head: open-ended}
  llm: {head: llm}
