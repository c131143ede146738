# Pictures with no questions, or no answers. The readers wait for the day that there are some.
base: [folder]
dataset: {name: unlabelled}
