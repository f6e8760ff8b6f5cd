"""Fully connected ReLU networks and their gradients, for a stack of members or one fitted member.

Values are (members, units, rows). With the rows last, a softmax over two classes still fills the
processor's vector registers. An error is the loss's gradient with respect to such values.
Gradients are written out because, at these sizes, autograd's bookkeeping costs as much as they do.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from mcidash.steps import Array, Params

Weights = dict[str, Tensor]
_relu_backward = torch.ops.aten.threshold_backward.grad_input


def initial(rng: np.random.Generator, name: str, widths: list[int]) -> Params:
    """Starting weights, drawn as torch.nn.Linear draws them."""
    params = {}
    for layer, (inputs, outputs) in enumerate(pairwise(widths)):
        for kind, shape in (("weight", (outputs, inputs)), ("bias", (outputs, 1))):
            values = rng.uniform(-1, 1, shape) / np.sqrt(inputs)
            params[f"{name}.{layer}.{kind}"] = values.astype(np.float32)
    return params


class Network:
    """It remembers its last call, to learn from it."""

    def __init__(self, layers: list[tuple[Tensor, Tensor]]) -> None:
        self.layers = layers  # weights and biases
        self.gradients: list[tuple[Tensor, Tensor]] = []  # as the layers
        self.inputs: list[Tensor] = []  # likewise

    def __call__(self, x: Tensor, *, like_input: bool = False) -> Tensor:
        """With `like_input`, the result lies row by row in memory, as batches do."""
        self.inputs = [x]
        for weight, bias in self.layers[:-1]:
            self.inputs.append(torch.baddbmm(bias, weight, self.inputs[-1]).relu_())
        weight, bias = self.layers[-1]
        if like_input:
            return torch.baddbmm(bias.mT, self.inputs[-1].mT, weight.mT).mT
        return torch.baddbmm(bias, weight, self.inputs[-1])

    def after_first(self, sums: Tensor) -> Tensor:
        """The outputs, from the first layer's weighted sums of the inputs."""
        x = sums + self.layers[0][1]
        for weight, bias in self.layers[1:]:
            x = torch.baddbmm(bias, weight, x.relu_())
        return x

    def learn(self, error: Tensor, hidden_error: Tensor | None = None) -> None:
        """From the outputs' error, and any more in the last layer's inputs, to the gradients."""
        self.gradients = [
            (torch.bmm(own, self.inputs[layer].mT), own.sum(2, keepdim=True))
            for layer, own in self._backwards(error, hidden_error)
        ][::-1]

    def blame(self, error: Tensor, total: Tensor | None = None) -> Tensor:
        """From the outputs' error to the inputs', which is added to any `total`."""
        *_, (_, first) = self._backwards(error, None)
        return self._passed_back(0, first, total)

    def _backwards(self, error: Tensor, more: Tensor | None) -> Iterator[tuple[int, Tensor]]:
        for layer in range(len(self.layers) - 1, 0, -1):
            yield layer, error
            error, more = self._passed_back(layer, error, more), None
            _relu_backward(error, self.inputs[layer], 0, grad_input=error)
        yield 0, error

    def _passed_back(self, layer: int, error: Tensor, total: Tensor | None) -> Tensor:
        weight = self.layers[layer][0].mT
        return torch.bmm(weight, error) if total is None else total.baddbmm_(weight, error)


class Networks(dict[str, Network]):
    """Those with the layers NAME.0, NAME.1, ..., by name and in the order of their weights."""

    def __init__(self, weights: Weights) -> None:
        layers = [key.removesuffix(".bias") for key in weights if key.endswith(".bias")]
        for name in dict.fromkeys(layer.split(".")[0] for layer in layers):
            own = sorted(layer for layer in layers if layer.startswith(f"{name}."))
            self[name] = Network([(weights[f"{k}.weight"], weights[f"{k}.bias"]) for k in own])

    def gradients(self) -> list[Tensor]:
        return [part for network in self.values() for layer in network.gradients for part in layer]


def cross_entropy(log_chances: Tensor, target: Tensor) -> Tensor:
    """(members, classes, rows) and (members, 1, rows) -> (members, 1, rows)."""
    return log_chances.gather(1, target).neg_()


def cross_entropy_error(chances: Tensor, target: Tensor, share: Tensor) -> Tensor:
    """The logits' error, when each row has this `share` of the loss. Overwrites `chances`."""
    return chances.mul_(share).scatter_add_(1, target, -share)


def learn_classes(network: Network, share: Tensor, x: Tensor, target: Tensor) -> None:
    network.learn(cross_entropy_error(network(x).softmax(1), target, share))


def mean_square(difference: Tensor) -> Tensor:
    """(members, markers, rows) -> (members, 1, rows)."""
    return torch.linalg.vector_norm(difference, dim=1, keepdim=True).square_() / difference.shape[1]


def read_through(params: Params, layer: str, reader: Array) -> Params:
    """The same networks, with this last layer's outputs @ `reader` as their outputs."""
    return params | {
        name: (reader.T @ params[name]).astype(np.float32)
        for name in (f"{layer}.weight", f"{layer}.bias")
    }


def outputs(params: Params, network: str | Callable[[Networks, Tensor], Tensor], x: Array) -> Array:
    """One fitted network, or a function of several, on the CPU: (..., inputs) -> (..., outputs)."""
    nets = Networks({key: torch.tensor(value).unsqueeze(0) for key, value in params.items()})
    rows = torch.from_numpy(np.require(x, np.float32, ["W"])).reshape(1, -1, x.shape[-1]).mT
    found = network(nets, rows) if callable(network) else nets[network](rows)
    return found.mT.reshape(*x.shape[:-1], -1).numpy()
