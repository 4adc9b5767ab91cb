"""Epochs of training, scored on dev data and checkpointed."""

import math
import time
from collections.abc import Callable
from pathlib import Path

from torch import Tensor

from relweave.errors import RelweaveError
from relweave.network.network import Network
from relweave.running.progress import Monitor
from relweave.training.checkpoint import Epoch, RunState, load_checkpoint, save_checkpoint
from relweave.training.examples import Examples
from relweave.training.optimiser import Optimiser
from relweave.training.settings import Settings

_DEV_COST = 0.6
"""Of scoring a document both ways, against learning from it."""


class _Forecast:
    """Says how long the run will take, from its first few steps."""

    def __init__(self, steps: int, dev_share: float, monitor: Monitor) -> None:
        self._work = steps * (1 + _DEV_COST * dev_share)
        self._timed = min(max(steps // 100, 2), 20, steps - 1)
        self._monitor = monitor
        self._times: list[float] = []

    def note_step(self) -> None:
        # The first step is slow, so the clock starts after it.
        if len(self._times) <= self._timed:
            self._times.append(time.monotonic())
            if len(self._times) > self._timed > 0:
                minutes = round((self._times[-1] - self._times[0]) / self._timed * self._work / 60)
                self._monitor.say(f"Expected time: about {max(minutes, 1):,} min, and then the export.")


def run_epochs(
    network: Network,
    examples: Examples,
    settings: Settings,
    state: RunState,
    *,
    checkpoint: Path,
    rate: float,
    dev_share: float,
    score_on_dev: Callable[[], tuple[float, float | None]],
    monitor: Monitor,
) -> RunState:
    """Train, from the checkpoint if there is one, and leave the network at its best epoch.

    `rate` scales the learning rates, and `dev_share` is the size of the dev data against the training data.
    """
    steps = len(examples.batches(0))
    total = steps * settings.epochs
    best: dict[str, Tensor] = {}
    with Optimiser(network, examples, settings, total, rate) as optimiser:
        if checkpoint.exists():
            state, best = load_checkpoint(checkpoint, state, network, optimiser.adam)
            monitor.say(f"Resuming at step {state.step:,} of {total:,}.")
        saved_at = time.monotonic()
        forecast = _Forecast(total - state.step, dev_share, monitor)
        for number in range(len(state.epochs), settings.epochs):
            optimiser.start_epoch()
            for batch in examples.batches(number)[state.step - number * steps :]:
                state.loss_so_far += optimiser.step(batch, state.step)
                if not math.isfinite(state.loss_so_far):
                    raise RelweaveError(f"the loss is not finite at step {state.step:,}: lower the learning rates")
                state.step += 1
                forecast.note_step()
                if time.monotonic() - saved_at >= settings.checkpoint_seconds:
                    save_checkpoint(checkpoint, state, network, best, optimiser.adam)
                    saved_at = time.monotonic()
                monitor.advance(state.step, total)
            epoch = Epoch(number + 1, state.loss_so_far / steps, *score_on_dev())
            state.epochs.append(epoch)
            state.loss_so_far = 0.0
            if state.best_epoch is epoch:
                best = {name: value.detach().to("cpu", copy=True) for name, value in network.state_dict().items()}
            save_checkpoint(checkpoint, state, network, best, optimiser.adam)
            raw = "" if epoch.f1_raw_text is None else f" and {100 * epoch.f1_raw_text:.1f} from raw text"
            monitor.say(
                f"Epoch {epoch.number} of {settings.epochs}: loss {epoch.loss:.2f}, "
                f"dev F1 {100 * epoch.f1_entities_given:.1f} with entities given{raw}."
            )
    network.load_state_dict(best)
    return state
