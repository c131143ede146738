# FVQA with every gain. Focus is off: the answers come from facts.
base: [fvqa-qanet, profiles/best]
focus: {source: none}
readers:
  span: {}
