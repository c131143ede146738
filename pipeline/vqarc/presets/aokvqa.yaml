# A-OKVQA with its choices, read by a QANet and by a language model.
dataset: {name: aokvqa}
focus: {source: captioner}
readers:
  multiple-choice: {head: multiple-choice}
  llm: {head: llm}
