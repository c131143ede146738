# The paper's way of reading, at the small size: all candidate facts, unranked, in windows.
base: [fvqa-qanet]
retrieve: {ranker: none, candidates: 10000}
select: {max_facts: 10000, max_words: 100000}
readers:
  span: {window: 128}
