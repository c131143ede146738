# The length study: visual-genome-paper at 300 words, where that has 500.
base: [visual-genome-paper]
select: {max_words: 300}
