# OK-VQA, read by a QANet and by a language model.
dataset: {name: okvqa}
focus: {source: captioner}
readers:
  open-ended: {head: open-ended}
  llm: {head: llm}
