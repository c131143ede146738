# FVQA with the neural ranker. Its answers come from facts, so focus and a transformer are left out.
base: [fvqa-qanet, profiles/best]
focus: {source: none}
readers:
  span: {transformer: false, pretrained: true, batch_size: 32, learning_rate: 0.002}
