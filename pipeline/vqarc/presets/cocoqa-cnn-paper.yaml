# cocoqa-cnn with VGG tuned end to end, as in the paper.
base: [cocoqa-cnn]
every_reader: {tune_image_model: true}
