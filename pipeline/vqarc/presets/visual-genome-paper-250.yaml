# The length study: visual-genome-paper at 250 words, where that has 500.
base: [visual-genome-paper]
select: {max_words: 250}
