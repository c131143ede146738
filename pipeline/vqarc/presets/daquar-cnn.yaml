# The CNN and its ablations on DAQUAR-All.
base: [recipes/cnn]
dataset: {name: daquar, images: data/input/nyu_depth_images}
