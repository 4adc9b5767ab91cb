"""Distant supervision: text and a table of facts to labelled documents."""

from relweave.distant.corpus import Labelling, label_corpus
from relweave.distant.labeller import Labeller, SubjectMode
from relweave.distant.summary import Summary
from relweave.distant.table import FactTable
from relweave.formats.facts import Columns

__all__ = ["Columns", "FactTable", "Labeller", "Labelling", "SubjectMode", "Summary", "label_corpus"]
