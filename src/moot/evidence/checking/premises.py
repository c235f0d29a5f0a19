"""Choosing what an entailment model reads, since it was trained on premises of a sentence or two."""

from moot.evidence.checking.statements import nearest
from moot.evidence.checking.wording import sentences

NEAREST_SENTENCES = 2


def premises(claim: str, evidence: list[str]) -> list[str]:
    """The evidence as a whole, then the sentences nearest to the claim."""
    parts = [" ".join(sentence.split()) for text in evidence for sentence in sentences(text)]
    chosen = [" ".join(parts), *(parts[at] for at in nearest(claim, parts, NEAREST_SENTENCES))]
    return list(dict.fromkeys(filter(None, chosen)))
