# The CNN and its ablations on COCO-QA.
base: [recipes/cnn]
dataset: {name: cocoqa}
