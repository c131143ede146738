# DAQUAR-All with every gain. It needs no pictures.
base: [daquar-qanet, profiles/best]
focus: {source: file}
every_reader: {epochs: 3, dropout: 0.1, batch_size: 32, learning_rate: 0.002}
