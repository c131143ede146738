# cocoqa-captioned-qanet with every gain that needs no pictures.
base: [cocoqa-captioned-qanet, profiles/best]
focus: {source: none}
every_reader: {epochs: 2, batch_size: 32, learning_rate: 0.002}
