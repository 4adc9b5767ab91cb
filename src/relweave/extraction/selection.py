"""Choosing and renaming a model's relations."""

from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches

import msgspec

from relweave.errors import UsageError
from relweave.extraction.manifest import Relation
from relweave.text.names import name_key

RelationChoice = str | Iterable[str] | Mapping[str, str]
"""`"employer,P127=OWNED_BY"`, a list of such items, or a mapping to the new names."""


def select_relations(
    known: Sequence[Relation], choice: RelationChoice | None, owner: str = "model"
) -> dict[int, Relation]:
    """The chosen relations by their index in the model. A new name replaces both the id and the label."""
    if choice is None:
        return dict(enumerate(known))
    indices = {name_key(relation.label): index for index, relation in enumerate(known)}
    indices |= {name_key(relation.id): index for index, relation in enumerate(known)}
    selected: dict[int, Relation] = {}
    for name, new_name in _requests(choice, indices):
        if name_key(name) not in indices:
            listing = " `relweave relations` lists them all." if owner == "model" else ""
            raise UsageError(f"the {owner} has no relation {name!r}.{_nearest(name, known)}{listing}")
        if new_name == "":
            raise UsageError(f"the new name for the relation {name!r} is empty")
        index = indices[name_key(name)]
        relation = msgspec.structs.replace(known[index], id=new_name, label=new_name) if new_name else known[index]
        if selected.setdefault(index, relation) != relation:
            raise UsageError(f"the relation {name!r} is chosen twice, under different names")
    if not selected:
        raise UsageError("the list of relations is empty")
    return selected


def _requests(choice: RelationChoice, indices: Mapping[str, int]) -> list[tuple[str, str | None]]:
    if isinstance(choice, Mapping):
        return list(choice.items())
    requests = [item.partition("=") for item in (_split(choice, indices) if isinstance(choice, str) else choice)]
    return [(name.strip(), new_name.strip() if renamed else None) for name, renamed, new_name in requests]


def _split(choice: str, indices: Mapping[str, int]) -> list[str]:
    """Split at commas, except those inside a label such as "dissolved, abolished or demolished"."""
    items = []
    pieces = [piece.strip() for piece in choice.split(",") if piece.strip()]
    while pieces:
        joined = [", ".join(pieces[:count]) for count in range(1, len(pieces) + 1)]
        names = [name_key(item.partition("=")[0]) for item in joined]
        count = max((names.index(name) for name in names if name in indices), default=0)
        items.append(joined[count])
        pieces = pieces[count + 1 :]
    return items


def _nearest(name: str, known: Sequence[Relation]) -> str:
    by_name = {name_key(text): relation for relation in known for text in (relation.id, relation.label)}
    wanted = name_key(name)
    close = get_close_matches(wanted, by_name, n=3, cutoff=0.5)
    nearest = dict.fromkeys(by_name[key] for key in [*(key for key in by_name if wanted in key), *close])
    listed = ", ".join(f"{relation.label} ({relation.id})" for relation in list(nearest)[:5])
    return f" Nearest: {listed}." if listed else ""
