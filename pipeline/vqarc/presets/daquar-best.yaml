# DAQUAR-All with an ensemble, which needs no pictures. On validation, a transformer did not help.
# The number of epochs was chosen there too, and now those pictures are learnt from as well.
base: [daquar-qanet, profiles/best]
dataset: {validation_share: 0}
focus: {source: file}
every_reader: {transformer: false, members: 3, batch_size: 32, learning_rate: 0.002}
