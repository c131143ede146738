# The length study: visual-genome-paper at 750 words, where that has 500.
base: [visual-genome-paper]
select: {max_words: 750}
