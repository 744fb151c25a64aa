import numpy as np
import pytest
from sklearn.ensemble import AdaBoostRegressor, GradientBoostingRegressor, HistGradientBoostingRegressor
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel
from sklearn.kernel_ridge import KernelRidge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor
from xgboost import XGBRegressor

from scourcast.engine.models.scorer import compile_members, forest


@pytest.fixture(scope="session")
def training():
    """Columns of unlike size and sign; the last takes whole values, so rows fall on XGBoost's thresholds."""
    random = np.random.default_rng(0)
    normal = random.normal(size=(700, 4))
    table = normal * [1, 1e-3, 1e3, 2] + [0, 0.01, -5e3, 0]
    table[:, 3] = table[:, 3].round()
    target = 2 + normal[:, 0] + np.sin(2 * normal[:, 1]) * normal[:, 2] + 0.2 * random.normal(size=700)
    return table, target + 0.1 * table[:, 3]


@pytest.fixture(scope="session")
def estimators(training):
    def scaled(model, **options):
        return make_pipeline(StandardScaler(**options), model)

    def process(kernel, **options):
        return GaussianProcessRegressor(kernel, optimizer=None, **options)

    def adaboost(count, **tree):
        return AdaBoostRegressor(DecisionTreeRegressor(**tree), n_estimators=count, random_state=0)

    trees = {
        "boosting": GradientBoostingRegressor(n_estimators=40, max_depth=4, random_state=0),
        "stumps": GradientBoostingRegressor(n_estimators=9, max_depth=1, init="zero", loss="huber"),
        "full_trees": GradientBoostingRegressor(n_estimators=2, max_depth=None),
        "largest_swept": GradientBoostingRegressor(n_estimators=2, max_depth=None, max_leaf_nodes=256),
        "smallest_walked": GradientBoostingRegressor(n_estimators=2, max_depth=None, max_leaf_nodes=257),
        "no_splits": GradientBoostingRegressor(n_estimators=3, min_samples_split=10_000),
        "scaled_boosting": scaled(GradientBoostingRegressor(n_estimators=15)),
        "histogram": HistGradientBoostingRegressor(max_iter=20, min_samples_leaf=3),
        "adaboost": adaboost(30, max_depth=6),
        "adaboost_of_mixed_sizes": adaboost(8, max_depth=12),
        "adaboost_of_one": adaboost(1, max_depth=2),
        "xgboost": XGBRegressor(n_estimators=30, max_depth=5, n_jobs=1),
        "pruned_xgboost": XGBRegressor(n_estimators=10, tree_method="exact", gamma=3, n_jobs=1),
        "scaled_xgboost": scaled(
            XGBRegressor(n_estimators=5, num_parallel_tree=2, n_jobs=1), with_mean=False
        ),
    }
    smooth = {
        "process": scaled(process(ConstantKernel(2) * RBF(1.5) + WhiteKernel(0.3), normalize_y=True)),
        "bare_process": process(WhiteKernel(0.1) + RBF([1, 1e-3, 2e3, 5]) * ConstantKernel(3)),
        "ill_conditioned_process": scaled(process(RBF(6.0), alpha=1e-9, normalize_y=True)),
        "cubic": scaled(KernelRidge(kernel="poly", degree=3, alpha=1e-3)),
        "homogeneous_quintic": scaled(KernelRidge(kernel="poly", degree=5, gamma=0.1, coef0=0)),
        "bare_quadratic": KernelRidge(kernel="polynomial", degree=2, gamma=1e-4, coef0=2),
    }
    table, target = training
    fitted = {name: model.fit(table, target) for name, model in trees.items()}
    return fitted | {name: model.fit(table[:150], target[:150]) for name, model in smooth.items()}


@pytest.fixture(scope="session")
def ensemble(estimators):
    return compile_members(estimators)


@pytest.fixture(scope="session")
def rows(training):
    table, _ = training
    return np.random.default_rng(1).normal(table.mean(axis=0), 1.3 * table.std(axis=0), (2500, 4))


@pytest.fixture(autouse=True)
def block_kernels(monkeypatch):
    """A process walks its first rows. These tests must reach the block kernels too."""
    monkeypatch.setattr(forest, "WALKED_FIRST", 0)
