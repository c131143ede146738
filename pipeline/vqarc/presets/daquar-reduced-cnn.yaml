# The CNN and its ablations on DAQUAR-Reduced.
base: [recipes/cnn]
dataset: {name: daquar-reduced, images: data/input/nyu_depth_images}
