"""The stacked engine against textbook PyTorch, and against itself one member at a time."""

from concurrent.futures import CancelledError
from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch import nn
from torch.nn.functional import cross_entropy, kl_div, linear, mse_loss

from mcidash.classify import CLASSIFIERS, mlp
from mcidash.errors import InputError
from mcidash.harmonize import HARMONIZERS, deep
from mcidash.steps import FitContext, Rows
from mcidash.training import devices
from mcidash.training.network import Networks, initial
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


@pytest.mark.parametrize("name", ["deep-paper", "deep-paper:site,sex"])
def test_deep_paper_minimizes_equation_one_as_in_textbook_pytorch(name):
    rows, rng = make_rows(200, 0), np.random.default_rng(7)
    rows = replace(rows, covariates={"site": 1.0 * rows.subject, "sex": 1.0 * rows.label})
    x, targets = torch.tensor(rows.x), torch.tensor(np.stack([rows.subject, rows.label]))
    network = sequential(rng, [MARKERS, 64, 64, MARKERS])
    heads = [sequential(rng, [MARKERS, classes]) for classes in ([5, 2] if ":" in name else [5])]

    changes = []

    def loss(i):
        harmonized = network(x[i])
        changes.append(mse_loss(harmonized, x[i]).item())
        errors = (cross_entropy(head(harmonized), targets[n, i]) for n, head in enumerate(heads))
        return (mse_loss(harmonized, x[i]) - sum(errors)) / 2

    descend(nn.ModuleList([network, *heads]), loss, rng, 200, 25, epochs=10)
    (params,) = HARMONIZERS[name].fit([rows], seeded(7), {"epochs": 10})
    harmonized = HARMONIZERS[name].apply(params, rows)
    np.testing.assert_allclose(harmonized, network(x).detach(), atol=1e-4)
    by_epoch = np.reshape(changes, (10, -1)).mean(axis=1)
    np.testing.assert_allclose(params["history.change"], by_epoch, rtol=1e-4)


def test_the_gradients_of_deep_are_those_of_autograd():
    rng, rows = np.random.default_rng(0), make_rows(40, 0)
    start = deep._start(rng, rng.normal(size=(MARKERS, 3)).astype(np.float32), [5, 2])
    drawn = {name: rng.normal(size=(1, *w.shape)).astype(np.float32) for name, w in start.items()}
    weights = {name: torch.tensor(w, requires_grad=True) for name, w in drawn.items()}
    x, targets = torch.tensor(rows.x), [torch.tensor(rows.subject), torch.tensor(rows.label)]

    def through(name, x, frozen=False):
        for layer in range(2 if f"{name}.1.bias" in weights else 1):
            w, b = (weights[f"{name}.{layer}.{kind}"][0] for kind in ("weight", "bias"))
            x = linear(x.relu() if layer else x, *(v.detach() if frozen else v for v in (w, b.T)))
        return x

    code = through("linear", x) + through("bend", x)
    terms = {"change": mse_loss(through("decoder", code), x), "cross-entropy": 0, "certainty": 0}
    for index, target in enumerate(targets):
        name = f"adversary{index}"
        terms["cross-entropy"] += cross_entropy(through(name, code.detach()), target) / 2
        guess = through(name, code, frozen=True).log_softmax(1)
        even = torch.full_like(guess, 1 / guess.shape[1])
        terms["certainty"] += kl_div(guess, even, reduction="batchmean") / 2
    (terms["change"] + terms["cross-entropy"] + 0.7 * terms["certainty"]).backward()

    networks, share = Networks(weights), torch.full((1, 1, 40), 1 / 40)
    with torch.no_grad():
        kept = deep._step(0.7, networks, share, x.T[None], *(t[None, None] for t in targets))
    torch.testing.assert_close({name: term.mean() for name, term in kept.items()}, terms)
    expected = [weight.grad for weight in weights.values()]
    torch.testing.assert_close(networks.gradients(), expected, rtol=1e-4, atol=1e-3)


NETWORKS = [CLASSIFIERS["mlp"], HARMONIZERS["deep-paper"], HARMONIZERS["deep"]]


@pytest.mark.parametrize("method", NETWORKS, ids=lambda m: m.name)
def test_no_step_waits_for_the_device(method):
    """Tensors on the meta device hold no values, so reading one, or mixing in the CPU's, fails."""
    context = replace(seeded(0, 1), device="meta")
    with pytest.raises(NotImplementedError, match="copy out of meta") as failure:
        method.fit([make_rows(50, 0), make_rows(70, 1)], context, {"epochs": 1})
    assert "arrays = " in str(failure.traceback[-1].statement)  # the trained weights' way back


def test_a_stack_too_large_for_the_device_shrinks_and_ends_the_same(monkeypatch):
    stack, mlp_step, sizes = [make_rows(80, seed) for seed in range(5)], mlp._step, []
    expected = CLASSIFIERS["mlp"].fit(stack, seeded(*range(5)), {"epochs": 2})

    def within(most):
        def step(penalty, networks, share, *batch):
            sizes.append(len(share))
            if len(share) > most:
                raise torch.OutOfMemoryError
            mlp_step(penalty, networks, share, *batch)

        monkeypatch.setattr(mlp, "_step", step)
        return CLASSIFIERS["mlp"].fit(stack, seeded(*range(5)), {"epochs": 2})

    torch.testing.assert_close(within(2), expected)
    assert [size for size, _ in groupby(sizes)] == [5, 2, 3, 1, 2]
    with pytest.raises(InputError, match="too little free memory"):
        within(0)


def test_auto_takes_a_gpu_only_for_work_that_repays_it(monkeypatch):
    monkeypatch.setattr(devices, "available_devices", lambda: ["auto", "cpu", "cuda"])
    monkeypatch.setattr("joblib.cpu_count", lambda: 4)
    jobs = {(100, 6771, 99): "cuda", (1, 6771, 99): "cpu", (100, 480, 20): "cpu"}
    jobs |= {(1, 50_000, 990): "cuda", (0, 500_000, 99): "cpu"}
    assert {job: devices.resolve_device("auto", job[0], job[1:]) for job in jobs} == jobs


@pytest.mark.parametrize("method", NETWORKS, ids=lambda m: m.name)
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
