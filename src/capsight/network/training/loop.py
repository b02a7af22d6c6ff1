"""The training loop, which can stop at any step and go on from its last checkpoint."""

import copy
import logging
import time
import warnings
from contextlib import closing
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from capsight.files import replacing
from capsight.network.graph import OUTPUTS
from capsight.network.recipe import Recipe
from capsight.network.training.architecture import LesionNetwork
from capsight.network.training.frame_set import FrameSet
from capsight.network.training.sampler import Sampler
from capsight.parallel import default_workers, in_order
from capsight.progress import Progress

CHECKPOINT_SECONDS = 30
BFLOAT16 = torch.cpu._is_avx512_bf16_supported()  # elsewhere it is emulated, and slower
MOST_LOADERS = 8  # threads that draw batches for a GPU; more only wait for Python's lock
AVERAGE_EVERY = 4  # steps
SMOOTHING = 0.02  # labels are sometimes wrong, and certainty does not carry to other hospitals


class Trainer:
    """A network in training. On a CPU, its state after a step depends on the seed alone."""

    def __init__(
        self, frames: FrameSet, recipe: Recipe, seed: int, checkpoint: Path | None
    ) -> None:
        self.recipe, self.seed, self.checkpoint, self.step = recipe, seed, checkpoint, 0
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        # A CPU's cores are busy with the network. Beside a GPU they draw its batches ahead of it.
        self.loaders = min(default_workers(), MOST_LOADERS) if self.device.type == "cuda" else 0
        torch.manual_seed(seed)
        network = LesionNetwork(len(frames.diseases), recipe)
        self.network = network.to(self.device, memory_format=torch.channels_last).train()
        decay = max(1 - AVERAGE_EVERY / max(recipe.averaging * recipe.steps, 1), 0)
        self.average = AveragedModel(
            self.network, multi_avg_fn=get_ema_multi_avg_fn(decay), use_buffers=True
        )
        trained = [parameter for parameter in network.parameters() if parameter.requires_grad]
        self.optimizer = torch.optim.AdamW(trained, weight_decay=0.05, fused=True)
        self.losses = torch.full([len(frames.labels)], 0.5)  # each frame's, when last drawn
        self._milestone = b""
        if checkpoint and checkpoint.exists():
            saved = torch.load(checkpoint, self.device, weights_only=True)
            self.step, self._milestone = saved["step"], saved["milestone"].cpu().numpy().tobytes()
            self.losses = saved["losses"].cpu()
            for name in ("network", "average", "optimizer"):
                getattr(self, name).load_state_dict(saved[name])

    def run(self, sampler: Sampler, until: int, progress: Progress) -> None:
        def draw(step: int) -> tuple[list[int], list[Tensor]]:
            random, size = np.random.default_rng([self.seed, step]), self.recipe.size_at(step)
            chosen = sampler.choose(self.recipe.batch, self.losses.numpy(), random)
            batch = [vars(sampler.draw(index, size, random)).values() for index in chosen]
            return chosen, [torch.from_numpy(np.stack(part)) for part in zip(*batch, strict=True)]

        steps, saved_at = range(self.step, until), time.monotonic()
        batches = in_order(draw, steps, self.loaders) if self.loaders else (draw(s) for s in steps)
        with closing(batches):
            for chosen, batch in batches:
                self._learn(chosen, batch)
                if self.step == until or time.monotonic() - saved_at > CHECKPOINT_SECONDS:
                    self._save()
                    saved_at = time.monotonic()
                progress("Training the network", self.step, self.recipe.steps)

    def _learn(self, chosen: list[int], batch: list[Tensor]) -> None:
        done = (self.step + 1) / self.recipe.steps
        rate = self.recipe.learning_rate * min(done / 0.04, 1.05 - done)
        self.optimizer.param_groups[0]["lr"] = rate
        self.optimizer.zero_grad()
        loss, errors = self._loss(batch)
        loss.backward()
        self.losses[chosen] = (self.losses[chosen] + errors.cpu()) / 2
        self.optimizer.step()
        if self.step % AVERAGE_EVERY == 0:
            self.average.update_parameters(self.network)
        self.step += 1

    def milestone(self) -> bytes:
        """The graph as it was when this was first called, even in a run that has since resumed."""
        if not self._milestone:
            self._milestone = self.graph(self.recipe.looks[0])
            self._save()
        return self._milestone

    def graph(self, size: int) -> bytes:
        """The averaged network as an ONNX graph that takes one square of this size."""
        network = copy.deepcopy(self.average.module)
        network = network.to("cpu", memory_format=torch.contiguous_format).eval()
        example = torch.zeros(1, 3, size, size)
        logging.getLogger("torch.onnx").setLevel(logging.ERROR)
        with warnings.catch_warnings(action="ignore"):
            program = torch.onnx.export(
                network,
                (example,),
                input_names=["square"],
                output_names=OUTPUTS,
                opset_version=18,
                verbose=False,
            )
        model = program.model_proto
        graph = model.graph
        # The exporter notes stack traces, with this machine's paths, on everything.
        for part in (
            graph,
            *graph.node,
            *graph.input,
            *graph.output,
            *graph.value_info,
            *graph.initializer,
        ):
            part.ClearField("metadata_props")
        return model.SerializeToString()

    def _loss(self, batch: list[Tensor]) -> tuple[Tensor, Tensor]:
        """The batch's loss, and how wrong each sample's probability of any disease is."""
        pictures, targets, map_weights, present, weights = (part.to(self.device) for part in batch)
        with torch.autocast("cpu", torch.bfloat16, enabled=BFLOAT16):
            outputs = self.network(pictures.permute(0, 3, 1, 2).float())
        logits, maps = (output.float() for output in outputs[:2])
        smooth = present * (1 - SMOOTHING) + SMOOTHING / present.shape[1] * (1 - present)
        each = cross_entropy(logits, smooth, weights, reduction="sum")
        # Telling a lesion from normal matters more than telling one lesion from another.
        known = ((present.amax(1) > 0) | (weights.amin(1) > 0)).float()
        any_disease = cross_entropy(logits.logsumexp(1), smooth.amax(1), known, reduction="sum")
        cells = cross_entropy(maps, targets, reduction="none").mean(dim=(2, 3))
        found, area = maps.sigmoid(), targets.sum(dim=(2, 3))
        dice = 2 * (found * targets).sum(dim=(2, 3)) / (found.sum(dim=(2, 3)) + area + 1)
        outlines = (map_weights * (2 * cells + (1 - dice) * (area > 0))).sum()
        errors = known * (logits.detach().logsumexp(1).sigmoid() - present.amax(1)).abs()
        return (0.5 * each + any_disease + self.recipe.map_loss * outlines) / len(pictures), errors

    def _save(self) -> None:
        if self.checkpoint:
            state = {n: getattr(self, n).state_dict() for n in ("network", "average", "optimizer")}
            with replacing(self.checkpoint) as scratch:
                milestone = torch.tensor(np.frombuffer(self._milestone, np.uint8))
                state |= {"step": self.step, "milestone": milestone, "losses": self.losses}
                torch.save(state, scratch)
