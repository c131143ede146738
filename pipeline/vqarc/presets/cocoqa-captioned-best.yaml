# cocoqa-captioned-qanet with every gain that needs no pictures.
base: [cocoqa-captioned-qanet, profiles/best]
focus: {source: none}
