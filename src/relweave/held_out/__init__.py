"""Distant supervision, scored on entity pairs that it has not learned from. Needs the `paragraph` extra."""

from relweave.errors import needs_extra

with needs_extra("paragraph"):
    from relweave.held_out.report import evaluate_held_out

__all__ = ["evaluate_held_out"]
