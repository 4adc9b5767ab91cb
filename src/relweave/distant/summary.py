"""What labelling found, and why that may be little."""

from collections import Counter
from dataclasses import dataclass, field

from relweave.distant.labeller import Labelled, SubjectMode
from relweave.distant.table import FactTable

_FEW_FACTS = 50
_FEW_FOR_EACH_DOCUMENT = 0.1


@dataclass
class Summary:
    totals: Counter[str] = field(default_factory=Counter)
    facts: Counter[str] = field(default_factory=Counter)
    """By relation. A fact counts once for each document."""
    sentence_labels: Counter[str] = field(default_factory=Counter)
    """By relation. A fact counts once for each sentence of its evidence."""
    scopes: set[int] = field(default_factory=set)

    def count(self, labelled: Labelled) -> None:
        document = labelled.document
        self.totals.update(
            documents=1,
            labelled=int(bool(document.relations)),
            entities=len(document.entities or []),
            known=labelled.known_entities,
            apart=labelled.facts_apart,
            without_subjects=int(not document.subjects),
        )
        self.scopes.update(labelled.scopes)
        for fact in document.relations:
            self.facts[fact.relation] += 1
            self.sentence_labels[fact.relation] += len(fact.evidence)

    def add(self, other: "Summary") -> None:
        self.totals.update(other.totals)
        self.facts.update(other.facts)
        self.sentence_labels.update(other.sentence_labels)
        self.scopes |= other.scopes

    def remarks(self, table: FactTable, subject: SubjectMode, *, links_only: bool) -> list[str]:
        """The totals, and the causes of a poor yield."""
        totals, facts = self.totals, self.facts.total()
        lines = [
            f"{facts:,} facts from {self.sentence_labels.total():,} sentence labels, "
            f"in {totals['labelled']:,} of {totals['documents']:,} documents."
        ]
        if unlabelled := {relation.id for relation in table.relations.values()} - self.facts.keys():
            lines.append(f"{len(unlabelled):,} of the table's relations got no label, such as {min(unlabelled)}.")
        if unmet := [key for key, number in table.documents.items() if number not in self.scopes]:
            lines.append(
                f"{len(unmet):,} of the {len(table.documents):,} values of the `document` column, such as "
                f"{unmet[0]!r}, are no document's id, title or file name."
            )
        if subject is SubjectMode.TITLE and totals["without_subjects"]:
            lines.append(
                f"{totals['without_subjects']:,} documents have no title, or never name it: try --subject auto."
            )
        if totals["documents"] and facts < max(_FEW_FACTS, _FEW_FOR_EACH_DOCUMENT * totals["documents"]):
            lines.append(f"That is little to learn from. {self._cause(table, subject, links_only=links_only)}")
        return lines

    def _cause(self, table: FactTable, subject: SubjectMode, *, links_only: bool) -> str:
        totals, facts = self.totals, self.facts.total()
        if 2 * facts >= len(table):
            return f"The table has only {len(table):,} facts: add more."
        if links_only and totals["entities"] <= totals["documents"]:
            return "The documents have few links or none: leave out --links-only."
        if totals["known"] <= totals["documents"]:
            examples = ", ".join(map(repr, table.names[:3]))
            return (
                f"The table's names, such as {examples}, were found {totals['known']:,} times: check its columns and "
                "language, or give aliases with --knowledge."
            )
        if totals["apart"] > facts:
            advice = "" if subject is SubjectMode.AUTO else ": try --subject auto"
            return f"{totals['apart']:,} facts have both ends in a document, but never in one sentence{advice}."
        return (
            f"The table's names were found {totals['known']:,} times, but seldom both ends of a fact in one document: "
            "add facts about what these documents say, or check that heads and tails are spelled as in the text."
        )
