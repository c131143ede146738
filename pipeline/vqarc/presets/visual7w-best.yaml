# Visual7W telling with every gain. Its settings were chosen on the validation split.
base: [visual7w-focus, profiles/best]
dataset: {learn_from_validation: true}
focus: {source: file}
every_reader: {epochs: 3}
