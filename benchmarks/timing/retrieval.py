"""QQ-mapping, look-up and the linear ranker over generated facts."""

import random
from collections.abc import Iterator
from pathlib import Path

from timing import Row, seconds
from vqarc.config.params import RetrieveParams
from vqarc.records.fact import Fact, render
from vqarc.records.question import Asked, Label
from vqarc.records.sentence import Sentence
from vqarc.retrieval.fitting import fit_retriever
from vqarc.retrieval.index import KnowledgeBase
from vqarc.retrieval.retrieval import Retrieval

FACTS, CONCEPTS, QUESTIONS, CONCEPTS_A_PICTURE = 225_000, 600, 3000, 15
RELATIONS = ["UsedFor", "AtLocation", "CapableOf", "IsA", "HasA", "PartOf", "RelatedTo", "Category"]


def generated_facts(count: int, prefix: str) -> list[Fact]:
    chance, facts = random.Random(prefix), []
    for number in range(count):
        target = " ".join(f"word{chance.randrange(30_000)}" for _ in range(2))
        triple = f"{prefix}{chance.randrange(CONCEPTS)}", chance.choice(RELATIONS), target
        facts.append(Fact(f"{prefix}-{number}", *triple, render(*triple)))
    return facts


def retrieval(scratch: Path) -> Iterator[Row]:
    facts, chance, params = generated_facts(FACTS, "thing"), random.Random(0), RetrieveParams()
    questions, labels, paragraphs = [], {}, {}
    for fact in chance.sample(facts, 2 * QUESTIONS):
        name = fact.fact_id
        questions.append(
            Asked(name, name, f"{render('What', fact.relation, fact.object)}?", [], "")
        )
        labels[name] = Label(fact.subject, "", name, f"{fact.relation}|object|image")
        others = [other.subject for other in chance.sample(facts, CONCEPTS_A_PICTURE - 1)]
        paragraphs[name] = [Sentence(f"There is a {s}.", "object") for s in (fact.subject, *others)]
    base = KnowledgeBase(facts)
    retriever, _ = fit_retriever(questions[:QUESTIONS], labels, paragraphs, base, params)

    def rate(known: KnowledgeBase) -> float:
        found = Retrieval(known, retriever, params)
        return QUESTIONS / seconds(
            lambda: list(found.retrieve(questions[QUESTIONS:], paragraphs)), 1
        )

    usual = rate(base)
    yield Row("retrieval_of_target", usual, 1000, "questions/s")
    tenfold = KnowledgeBase(facts + generated_facts(9 * FACTS, "absent"))
    yield Row("retrieval_with_tenfold_facts", rate(tenfold), usual, "questions/s")
