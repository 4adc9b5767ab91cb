"""What else the training labels say of a name: one that has a birthplace is likely to have an employer."""

from collections import defaultdict
from collections.abc import Iterable

from relweave.linear.pairs import Reading

Roles = dict[str, dict[str, list[str]]]
"""For a name's key and a role, up to two of its partners. That is enough to tell if it has one beside a given name."""


def collect_roles(readings: Iterable[Reading]) -> Roles:
    roles: Roles = defaultdict(lambda: defaultdict(list))
    for reading in readings:
        for (head, tail), facts in reading.facts.items():
            for one, other, side in ((head, tail, "head"), (tail, head, "tail")):
                for partners in (roles[reading.keys[one]][f"{side} {fact.relation}"] for fact in facts):
                    if len(partners) < 2 and reading.keys[other] not in partners:
                        partners.append(reading.keys[other])
    return {name: dict(own) for name, own in roles.items()}


def roles_beside(roles: Roles, name: str, partner: str) -> list[str]:
    """The pair's own facts are left out, or a model would learn to read its answer here."""
    return [role for role, partners in roles.get(name, {}).items() if partners != [partner]]
