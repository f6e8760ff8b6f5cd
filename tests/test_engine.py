"""The stacked engine against textbook PyTorch, and against itself one member at a time."""

from concurrent.futures import CancelledError
from itertools import pairwise

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch import nn
from torch.nn.functional import cross_entropy, mse_loss

from mcidash.classify import CLASSIFIERS
from mcidash.harmonize import HARMONIZERS
from mcidash.steps import FitContext, Rows
from mcidash.training.network import initial
from mcidash.training.schedule import Schedule, batch_size

MARKERS = 6


def make_rows(count, seed, subjects=5):
    x = np.random.default_rng([seed, 1]).normal(size=(count, MARKERS)).astype(np.float32)
    return Rows(x, np.arange(count) % subjects, {}, (x[:, 0] + x[:, 1] > 0).astype(np.int64))


def seeded(*seeds):
    return FitContext([np.random.default_rng(seed) for seed in seeds])


def sequential(rng, widths):
    """A torch.nn network with the weights that the engine would start from."""
    start, layers = initial(rng, "net", widths), []
    for index, (inputs, outputs) in enumerate(pairwise(widths)):
        layer = nn.Linear(inputs, outputs)
        layer.weight.data = torch.tensor(start[f"net.{index}.weight"])
        layer.bias.data = torch.tensor(start[f"net.{index}.bias"][:, 0])
        layers += [layer, nn.ReLU()]
    return nn.Sequential(*layers[:-1])


def descend(model, loss, rng, count, batch, epochs):
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-3)
    decay = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, epochs * (count // batch))
    for _ in range(epochs):
        order = rng.permutation(count)
        for start in range(0, count - batch + 1, batch):
            optimizer.zero_grad()
            loss(order[start : start + batch]).backward()
            optimizer.step()
            decay.step()


@pytest.mark.parametrize("penalty", [False, True])
@pytest.mark.parametrize(("name", "hidden"), [("mlp", [32]), ("logistic-paper", [])])
@pytest.mark.parametrize(("count", "batch"), [(100, 12), (4700, 512)])
def test_a_classifier_trains_as_in_textbook_pytorch(count, batch, name, hidden, penalty):
    rows, rng = make_rows(count, 0), np.random.default_rng(7)
    x, y = torch.tensor(rows.x), torch.tensor(rows.label)
    network = sequential(rng, [MARKERS, *hidden, 2])

    def loss(i):
        matrices = [layer.weight for layer in network[::2]] if penalty else []
        extra = sum(0.5 * w.norm() + 5e-4 * w.abs().sum() for w in matrices)
        return cross_entropy(network(x[i]), y[i]) + extra

    descend(network, loss, rng, count, batch, epochs=10)
    (params,) = CLASSIFIERS[name].fit([rows], seeded(7), {"epochs": 10, "penalty": penalty})
    expected = network(x).softmax(1)[:, 1].detach()
    np.testing.assert_allclose(CLASSIFIERS[name].apply(params, rows), expected, atol=2e-5)


def test_deep_paper_minimizes_equation_one_as_in_textbook_pytorch():
    rows, rng = make_rows(200, 0), np.random.default_rng(7)
    x, who = torch.tensor(rows.x), torch.tensor(rows.subject)
    network, head = sequential(rng, [MARKERS, 64, 64, MARKERS]), sequential(rng, [MARKERS, 5])

    changes = []

    def loss(i):
        harmonized = network(x[i])
        changes.append(mse_loss(harmonized, x[i]).item())
        return (mse_loss(harmonized, x[i]) - cross_entropy(head(harmonized), who[i])) / 2

    descend(nn.ModuleList([network, head]), loss, rng, 200, 25, epochs=10)
    (params,) = HARMONIZERS["deep-paper"].fit([rows], seeded(7), {"epochs": 10})
    harmonized = HARMONIZERS["deep-paper"].apply(params, rows)
    np.testing.assert_allclose(harmonized, network(x).detach(), atol=1e-4)
    by_epoch = np.reshape(changes, (10, -1)).mean(axis=1)
    np.testing.assert_allclose(params["history.change"], by_epoch, rtol=1e-4)


@pytest.mark.parametrize(
    "method",
    [CLASSIFIERS["mlp"], HARMONIZERS["deep-paper"], HARMONIZERS["deep"]],
    ids=lambda m: m.name,
)
@settings(max_examples=8)
@given(st.lists(st.tuples(st.integers(6, 5200), st.integers(4, 5)), min_size=2, max_size=4))
def test_members_of_a_stack_train_as_they_would_alone(method, shapes):
    stack = [make_rows(count, seed, subjects) for seed, (count, subjects) in enumerate(shapes)]
    together = method.fit(stack, seeded(*range(len(stack))), {"epochs": 3})
    for seed, rows in enumerate(stack):
        (alone,) = method.fit([rows], seeded(seed), {"epochs": 3})
        np.testing.assert_allclose(
            method.apply(together[seed], rows), method.apply(alone, rows), atol=1e-4
        )


@pytest.mark.parametrize("count", [40, 150, 511])
def test_cohorts_under_one_full_batch_learn(count):
    (params,) = CLASSIFIERS["mlp"].fit([make_rows(count, 0)], seeded(0), {})
    fresh = make_rows(2000, 1)
    risk = CLASSIFIERS["mlp"].apply(params, fresh)
    assert np.mean((risk > 0.5) == fresh.label) > 0.85
    assert np.mean(np.abs(risk - fresh.label)) < 0.25


def test_paper_size_cohorts_use_the_papers_batch():
    assert {batch_size(rows) for rows in (4096, 5400, 10**6)} == {512}


@given(st.integers(1, 6000))
def test_an_epoch_uses_nearly_every_row_and_none_twice(count):
    used = np.concatenate(list(Schedule(count, 1).batches(np.random.default_rng(0))))
    assert len(set(used)) == len(used) > count * 8 / 9 - 1


def test_training_gives_up_when_told_to_stop():
    context = seeded(0)
    context.stop.set()
    with pytest.raises(CancelledError):
        CLASSIFIERS["mlp"].fit([make_rows(50, 0)], context, {})
