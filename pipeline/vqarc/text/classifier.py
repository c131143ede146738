"""Logistic regression over TF-IDF: the QQ classifier and the question-only baseline."""

import json
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Self

import numpy as np
import safetensors.numpy
from scipy.special import softmax
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from vqarc.text.words import base_forms

_MOST_TERMS = 20_000


def terms_of(text: str) -> list[str]:
    words = ["^", *base_forms(text), "$"]
    return words + [f"{first} {second}" for first, second in pairwise(words)]


def tf_idf(**options: object) -> TfidfVectorizer:
    return TfidfVectorizer(analyzer=list, sublinear_tf=True, dtype=np.float32, **options)


@dataclass
class Classifier:
    """Its inputs are lists of terms, such as `terms_of` gives."""

    labels: list[str]
    vectorizer: TfidfVectorizer
    weights: np.ndarray  # (terms, labels)
    bias: np.ndarray

    @classmethod
    def fit(cls, inputs: Sequence[list[str]], labels: Sequence[str], strength: float) -> Self:
        vectorizer = tf_idf(min_df=2 if len(inputs) > 1000 else 1, max_features=_MOST_TERMS)
        features = vectorizer.fit_transform(inputs)
        if len(set(labels)) == 1:
            return cls([labels[0]], vectorizer, np.zeros((features.shape[1], 1)), np.zeros(1))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # rare labels and an early stop are both expected
            model = LogisticRegression(C=strength, max_iter=100).fit(features, labels)
        weights, bias = model.coef_.T, model.intercept_
        if len(model.classes_) == 2:  # scikit-learn keeps only the second class's column
            weights, bias = np.hstack([0 * weights, weights]), np.hstack([0 * bias, bias])
        return cls(model.classes_.tolist(), vectorizer, np.ascontiguousarray(weights), bias)

    def probabilities(self, inputs: Sequence[list[str]]) -> np.ndarray:
        return softmax(self.vectorizer.transform(inputs) @ self.weights + self.bias, axis=1)

    def likeliest(self, inputs: Sequence[list[str]], count: int) -> list[dict[str, float]]:
        found = []
        for start in range(0, len(inputs), 1000):
            for row in self.probabilities(inputs[start : start + 1000]):
                best = np.argsort(-row, kind="stable")[:count]
                found.append({self.labels[index]: float(row[index]) for index in best})
        return found

    def save(self, folder: Path) -> None:
        terms = self.vectorizer.get_feature_names_out().tolist()
        (folder / "classifier.json").write_text(json.dumps({"labels": self.labels, "terms": terms}))
        arrays = {"idf": self.vectorizer.idf_, "weights": self.weights, "bias": self.bias}
        (folder / "classifier.safetensors").write_bytes(safetensors.numpy.save(arrays))

    @classmethod
    def load(cls, folder: Path) -> Self:
        names = json.loads((folder / "classifier.json").read_bytes())
        arrays = safetensors.numpy.load_file(folder / "classifier.safetensors")
        vectorizer = tf_idf(vocabulary=names["terms"])
        vectorizer.idf_ = arrays["idf"]
        return cls(names["labels"], vectorizer, arrays["weights"], arrays["bias"])
