# Another name for daquar-qanet, to set beside daquar-dense.
base: [daquar-qanet]
