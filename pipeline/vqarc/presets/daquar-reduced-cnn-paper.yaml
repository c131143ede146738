# daquar-reduced-cnn with VGG tuned end to end, as in the paper.
base: [daquar-reduced-cnn]
every_reader: {tune_image_model: true}
