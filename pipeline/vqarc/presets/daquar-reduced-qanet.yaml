# DAQUAR-Reduced, described by the detector alone.
base: [daquar-objects]
dataset: {name: daquar-reduced}
