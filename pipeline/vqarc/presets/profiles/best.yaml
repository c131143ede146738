# Every gain in accuracy, at several times the cost.
describe: {profile: best}
focus: {source: captioner}
retrieve: {ranker: neural}
select: {max_facts: 8}
every_reader: {transformer: true, clues: true, separate_answers: true, pretrained: false, batch_size: 16, learning_rate: 0.001}
