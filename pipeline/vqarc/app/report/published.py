"""Published top-1 accuracies, in percent, on all of each benchmark's test questions."""

PUBLISHED = {
    "daquar": {"CNN (Ma, Lu and Li)": 21.47, "DPPnet": 25.60, "People": 50.20},
    "daquar-reduced": {"CNN (Ma, Lu and Li)": 38.38},
    "fvqa": {
        "QANet from scratch (Li et al.)": 47.87,
        "Top-3 QQ-mapping (Wang et al.)": 56.91,
        "QANet, fine-tuned (Li et al.)": 62.94,
        "Mucko": 73.06,
        "People": 77.99,
    },
    "visual7w": {
        "QANet, predicted captions (Li et al.)": 61.2,
        "QANet, human captions (Li et al.)": 69.8,
        "CTI": 72.3,
    },
    "cocoqa": {"CNN (Ma, Lu and Li)": 58.40},
}
