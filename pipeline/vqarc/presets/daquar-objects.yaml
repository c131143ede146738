# DAQUAR-All, described by the detector alone.
base: [daquar-dense]
describe: {source: objects, file: data/none, allow_changed: false}
select: {geometry: false}
every_reader: {epochs: 8}
