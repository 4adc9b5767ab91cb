"""Training, which needs the `train` extra."""

from relweave.errors import needs_extra

with needs_extra("train"):
    from relweave.training.experiment import run_experiment
    from relweave.training.settings import Settings, resolve_settings
    from relweave.training.trainer import train

__all__ = ["Settings", "resolve_settings", "run_experiment", "train"]
