# The CNN and its ablations on DAQUAR-All, with ResNet-50 in the place of the paper's VGG.
base: [recipes/cnn]
dataset: {name: daquar, images: data/input/nyu_depth_images}
features: {model: timm/resnet50.a1_in1k}
