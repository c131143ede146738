# Visual7W telling with every gain.
base: [visual7w-focus, profiles/best]
focus: {source: file}
every_reader: {epochs: 3}
