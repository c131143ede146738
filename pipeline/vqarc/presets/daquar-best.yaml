# DAQUAR-All with every gain. It needs no pictures.
base: [daquar-qanet, profiles/best]
focus: {source: file}
