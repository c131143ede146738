# daquar-cnn with VGG tuned end to end, as in the paper.
base: [daquar-cnn]
features: {model: timm/vgg16.tv_in1k}
every_reader: {tune_image_model: true}
