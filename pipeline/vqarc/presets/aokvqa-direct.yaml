# A-OKVQA's direct answers, read by a QANet and by a language model.
dataset: {name: aokvqa-direct}
focus: {source: captioner}
readers:
  open-ended: {head: open-ended}
  llm: {head: llm}
