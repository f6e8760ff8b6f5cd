"""Fully connected ReLU networks, for a stack of members or for one fitted member."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from mcidash.steps import Array, Params
from mcidash.training.engine import Weights


def initial(rng: np.random.Generator, name: str, widths: list[int]) -> Params:
    """Starting weights, drawn as torch.nn.Linear draws them."""
    params = {}
    for layer, (inputs, outputs) in enumerate(pairwise(widths)):
        for kind, shape in (("weight", (outputs, inputs)), ("bias", (outputs, 1))):
            values = rng.uniform(-1, 1, shape) / np.sqrt(inputs)
            params[f"{name}.{layer}.{kind}"] = values.astype(np.float32)
    return params


def forward(weights: Weights, name: str, x: Tensor) -> Tensor:
    """(members, inputs, rows) -> (members, outputs, rows).

    With the rows last, a softmax over two classes still fills the processor's vector registers.
    """
    layer = 0
    while f"{name}.{layer}.weight" in weights:
        x = x.relu_() if layer else x
        x = torch.baddbmm(weights[f"{name}.{layer}.bias"], weights[f"{name}.{layer}.weight"], x)
        layer += 1
    return x


def cross_entropy(logits: Tensor, target: Tensor) -> Tensor:
    """(members, classes, rows) and (members, rows) -> (members, rows)."""
    return -logits.log_softmax(1).gather(1, target.unsqueeze(1)).squeeze(1)


def outputs(params: Params, network: str | Callable[[Weights, Tensor], Tensor], x: Array) -> Array:
    """One fitted network, or a function of several, on the CPU: (..., inputs) -> (..., outputs)."""
    weights = {key: torch.tensor(value).unsqueeze(0) for key, value in params.items()}
    rows = torch.from_numpy(np.require(x, np.float32, ["W"])).reshape(1, -1, x.shape[-1])
    found = network(weights, rows.mT) if callable(network) else forward(weights, network, rows.mT)
    return found.mT.reshape(*x.shape[:-1], -1).numpy()
