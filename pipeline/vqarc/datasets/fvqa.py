"""FVQA (Wang et al.): questions that need one fact of a knowledge base, in five folds."""

from pathlib import Path
from typing import Any

from vqarc.config.params import DatasetParams
from vqarc.config.registry import FOLD_COUNTS
from vqarc.datasets.records import Dataset, Question
from vqarc.errors import UserError
from vqarc.io.facts import plain_text, term_name
from vqarc.io.files import read_json, read_lines
from vqarc.io.image_names import image_name
from vqarc.records.fact import Fact, render
from vqarc.records.query_type import QueryType

_QUESTIONS = "new_dataset_release/all_qs_dict_release.json"
_OFFICIAL_FACTS = "new_dataset_release/all_fact_triples_release.json"
_STAND_IN_FACTS = "standin_facts.json"
_CONCEPT_KINDS = {"obj": "object", "scn": "scene", "act": "action"}
_RELATION_OF_SOURCE = {"dbpedia": "Category", "webchild": "Comparative"}


def load(params: DatasetParams, scratch: Path) -> Dataset:
    folder = Path(params.path)
    official = (folder / _OFFICIAL_FACTS).exists() or not (folder / _STAND_IN_FACTS).exists()
    triples = read_json(folder / (_OFFICIAL_FACTS if official else _STAND_IN_FACTS))
    facts = {fact_id: _fact(fact_id, triple) for fact_id, triple in triples.items()}
    folds = [_read_fold(folder, fold) for fold in range(FOLD_COUNTS["fvqa"])]

    questions = []
    for question_id, entry in read_json(folder / _QUESTIONS).items():
        fact_id, image = entry["fact"][0], image_name(entry["img_file"])
        if fact_id not in facts:
            raise UserError(
                f"question {question_id} rests on {fact_id}, which is not among the facts"
            )
        relation, kind = facts[fact_id].relation, _CONCEPT_KINDS[entry["visual_concept"]]
        questions.append(
            Question(
                question_id,
                image,
                entry["question"].strip(),
                entry["answer"].strip(),
                [fold.get(image) for fold in folds],
                type=relation,
                fact_id=fact_id,
                query_type=str(QueryType(relation, kind, entry["ans_source"].lower())),
            )
        )
    return Dataset(questions, list(facts.values()), comparable=official)


def _read_fold(folder: Path, fold: int) -> dict[str, str]:
    return {
        image_name(image): split
        for split in ("train", "test")
        for image in read_lines(folder / "Name_Lists" / f"{split}_list_{fold}.txt")
    }


def _fact(fact_id: str, triple: dict[str, Any]) -> Fact:
    relation = _RELATION_OF_SOURCE.get(triple["KB"].lower()) or term_name(triple["r"])
    subject_name, object_name = term_name(triple["e1"]), term_name(triple["e2"])
    subject = triple.get("e1_label") or subject_name
    target = triple.get("e2_label") or object_name
    surface = triple.get("surface") or ""
    # A surface without [[ ]] may be a raw tuple, such as (ambulance,/r/UsedFor,saving lives).
    if not surface.strip() or (surface.startswith("(") and "[[" not in surface):
        surface = render(subject, relation, target)
    return Fact(fact_id, subject, relation, target, plain_text(surface), subject_name, object_name)
