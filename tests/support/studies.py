"""Puts records through extraction and grouping, as the job does."""

from extraction.runs import Run
from tests.support.embeddings import encoder, extract_evidence
from thinkaloud.findings import regroup


def add(store, record, cards=None):
    """Stores a new interview with these cards, or with the keyless extractor's."""
    if record.study and store.studies.get(record.study) is None:
        study = record.script.study.model_copy(update={"handle": record.study})
        store.studies.save(record.script.model_copy(update={"study": study}))
    store.interviews.create(record, None, None)
    cards = extract_evidence(record) if cards is None else cards
    store.evidence.replace(record, cards, Run("test"))
    return cards


def grouped(store, study, *, simulated=False):
    regroup(store, study, encoder)
    return store.findings.of_study(study, simulated=simulated)
