"""Readers: a context and a question in, ranked answers out."""

HEADS = {
    "span": "vqarc.readers.span:SpanReader",
    "open-ended": "vqarc.readers.open_ended:OpenEndedReader",
    "multiple-choice": "vqarc.readers.multiple_choice:MultipleChoiceReader",
    "cnn": "vqarc.readers.cnn:CnnReader",
}
