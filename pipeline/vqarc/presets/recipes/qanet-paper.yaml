# QANet as Li et al. use it, without our additions.
select: {max_words: 500, by_question: false}
pretrain: {source: none, file: data/none}
every_reader:
  size: paper
  word_match: false
  clues: false
  use_mentions: false
  separate_answers: false
  learning_rate: 0.001
  average_decay: 0.9999
