# Every gain in accuracy, at several times the cost.
describe: {profile: best}
focus: {source: captioner}
retrieve: {ranker: neural}
select: {max_facts: 8}
every_reader: {transformer: true, pretrained: false, epochs: 3}
