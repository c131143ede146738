# The length study: visual-genome-paper at 1000 words, where that has 500.
base: [visual-genome-paper]
select: {max_words: 1000}
