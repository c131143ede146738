# DAQUAR-All with the published paragraphs and focus sentences. It needs no pictures.
base: [daquar-dense]
focus: {source: file, file: data/published/daquar}
