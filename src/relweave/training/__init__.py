"""Training. Each preset loads its own extra when it runs."""

from relweave.training.experiment import run_experiment
from relweave.training.settings import Settings, resolve_settings
from relweave.training.trainer import train

__all__ = ["Settings", "resolve_settings", "run_experiment", "train"]
