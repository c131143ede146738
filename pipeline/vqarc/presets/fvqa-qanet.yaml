# FVQA's three regimes; `span` is the fine-tuned one.
base: [fvqa-qanet-scratch]
readers:
  span: {head: span, pretrained: true, epochs: 4}
  scratch: {head: span, pretrained: false}
  squad-only: {head: span, pretrained: true, epochs: 0}
every_reader: {separate_answers: true}
