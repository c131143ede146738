# daquar-cnn with VGG tuned end to end, as in the paper.
base: [daquar-cnn]
every_reader: {tune_image_model: true}
