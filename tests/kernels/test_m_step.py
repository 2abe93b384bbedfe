import numpy as np
import pytest
from scipy.optimize import minimize

from kinlang.kernels.edit_counts import NO, YES, EditCounts
from kinlang.kernels.law_table import law_counts, tabulate_laws
from kinlang.kernels.loglinear import Group, fit_logistic, sigmoid
from kinlang.kernels.sound_laws import VARIANCE, fit_laws, starting_weights
from kinlang.kernels.sparse import UNITS, SparseCounts
from kinlang.kernels.word_model import fit_bigrams
from tests.kernels.oracles import emission_table, gap_table, random_laws


def random_problem(seed, scale=4):
    rng = np.random.default_rng(seed)
    prior, truth = random_laws(rng, alphabet=3, branches=3)
    dense = [rng.poisson(scale * table(prior, truth)) for table in (emission_table, gap_table)]
    counts = EditCounts(*(SparseCounts(np.flatnonzero(table), table[table > 0] * UNITS) for table in dense))

    def objective(weights):
        tables = emission_table(prior, weights), gap_table(prior, weights)
        fit = sum((seen * np.log(table)).sum() for seen, table in zip(dense, tables, strict=True))
        return fit - sum((getattr(weights, name) ** 2).sum() / (2 * v) for name, v in VARIANCE.items())

    return prior, counts, objective


@pytest.mark.parametrize("seed", range(3))
def test_sweeps_reach_the_mode_that_a_general_optimiser_finds(seed):
    prior, counts, objective = random_problem(seed)
    fitted = fit_laws(prior, starting_weights(prior, 3), counts, sweeps=400)
    shapes = {name: getattr(fitted, name).shape for name in VARIANCE}
    ends = np.cumsum([np.prod(shape) for shape in shapes.values()])

    def loss(vector):
        parts = zip(shapes.items(), np.split(vector, ends[:-1]), strict=True)
        return -objective(fitted._replace(**{name: part.reshape(shape) for (name, shape), part in parts}))

    assert objective(fitted) == pytest.approx(
        -minimize(loss, np.zeros(ends[-1]), method="BFGS").fun, abs=1e-3
    )


@pytest.mark.parametrize("scale", [1, 30, 10_000])
@pytest.mark.parametrize("seed", range(5))
def test_each_warm_started_sweep_improves_the_fit(seed, scale):
    prior, counts, objective = random_problem(seed, scale)
    weights = starting_weights(prior, 3)
    for _ in range(8):
        before, weights = objective(weights), fit_laws(prior, weights, counts, sweeps=1)
        assert objective(weights) > before


def test_tied_rates_follow_the_data_and_share_what_is_unseen():
    shared, own = np.zeros(1), np.zeros(3)
    choices = np.array([[900.0, 100], [700, 300], [0, 0]])
    groups = [Group(shared, np.zeros(3, int), 10.0), Group(own, np.arange(3), 1.0)]
    fit_logistic(groups, 0.0, choices[:, NO], choices[:, YES], sweeps=500)
    rates = sigmoid(shared + own)
    assert rates[:2] == pytest.approx([0.1, 0.3], abs=0.005)
    assert 0.1 < rates[2] < 0.3


def test_bigrams_are_distributions_that_follow_the_counts():
    bigrams = fit_bigrams(np.array([[0, 90_000, 10_000], [0, 0, 0], [50, 0, 0]]) * UNITS)
    assert bigrams.sum(axis=1) == pytest.approx(1)
    assert bigrams[0] == pytest.approx([0, 0.9, 0.1], abs=1e-3)
    assert (bigrams > 0).all()


def test_a_sounds_listed_fates_sum_to_one():
    prior, counts, _ = random_problem(0, scale=10_000)
    weights = fit_laws(prior, starting_weights(prior, 3), counts, sweeps=2)
    table = tabulate_laws(prior, weights, *law_counts(weights, counts))
    totals = np.zeros((3, 4))
    np.add.at(totals, (table.branch, table.source), table.probability)
    assert totals[:, :3] == pytest.approx(1)
    assert totals[:, 3] == pytest.approx(gap_table(prior, weights)[:, 3, 0, 1, YES])
