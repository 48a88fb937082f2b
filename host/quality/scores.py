"""Each job with its default options on a task, as means over random splits."""

from dataclasses import dataclass
from typing import cast

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.cluster import KMeans
from sklearn.ensemble import IsolationForest
from sklearn.metrics import adjusted_rand_score, roc_auc_score
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors
from sklearn.pipeline import make_pipeline

from art1.golden.errors import CheckError
from art1.host.data.in_memory import encode_rows
from art1.host.data.settings import ReadSettings
from art1.host.estimators.classifier import ARTMAP
from art1.host.estimators.detector import NoveltyDetector
from art1.host.model import Job
from art1.host.quality.tasks import Task
from art1.host.training.backends import golden_runner
from art1.host.training.recipes import Plan, new_model, plan_clusters
from art1.host.training.trainer import Schedule

__all__ = ["Scores", "check_rtl", "score"]

_SPLITS = 10
Rows = NDArray[np.intp]


@dataclass(frozen=True)
class Scores:
    data: str
    auc: float
    auc_isolation_forest: float
    auc_nearest_neighbour: float
    false_alarms: float  # the share of fresh normal rows that were flagged
    caught: float  # and of the others
    accuracy: float
    accuracy_nearest_neighbour: float
    categories: int  # the most that either job used in any split
    rand_index: float  # adjusted, with as many clusters asked for as there are classes
    rand_index_k_means: float


def score(task: Task) -> Scores:
    runs = [
        _detect(task, seed) | _classify(task, seed) | _cluster(task, seed)
        for seed in range(_SPLITS)
    ]
    categories = max(max(run.pop("detector"), run.pop("classifier")) for run in runs)
    means = {key: float(np.mean([run[key] for run in runs])) for key in runs[0]}
    return Scores(task.name, categories=int(categories), **means)


def check_rtl(task: Task, backend: str) -> int:
    """Learn and predict the first split on `backend` too. Gives the count of equal answers."""
    answers = 0
    for estimator, (train, test), methods in (
        (NoveltyDetector(), _normal_half(task, 0), ["predict", "score_samples"]),
        (ARTMAP(), _two_thirds(task, 0), ["predict"]),
    ):
        golden, rtl = estimator, type(estimator)(backend=backend)
        for model in golden, rtl:
            model.fit(task.rows[train], task.classes[train])
        for method in methods:
            if not np.array_equal(*(getattr(m, method)(task.rows[test]) for m in (golden, rtl))):
                raise CheckError(f"{task.name}: {method} of {rtl} differs from the golden model's")
        answers += len(test)
    return answers


def _detect(task: Task, seed: int) -> dict[str, float]:
    train, test = _normal_half(task, seed)
    detector, normal = NoveltyDetector().fit(task.rows[train]), task.is_normal[test]
    ours = detector.decision_function(task.rows[test])
    encoder = task.usual_encoder().fit(task.rows[train])
    known, fresh = encoder.transform(task.rows[train]), encoder.transform(task.rows[test])
    forest = IsolationForest(random_state=seed).fit(known).score_samples(fresh)
    distances, _ = NearestNeighbors(n_neighbors=1).fit(known).kneighbors(fresh)
    return {
        "auc": _auc(normal, ours),
        "auc_isolation_forest": _auc(normal, forest),
        "auc_nearest_neighbour": _auc(normal, -distances[:, 0]),
        "false_alarms": float((ours[normal] < 0).mean()),
        "caught": float((ours[~normal] < 0).mean()),
        "detector": len(detector.prototypes_),
    }


def _classify(task: Task, seed: int) -> dict[str, float]:
    known, fresh = ((task.rows[rows], task.classes[rows]) for rows in _two_thirds(task, seed))
    ours = ARTMAP().fit(*known)
    neighbour = make_pipeline(task.usual_encoder(), KNeighborsClassifier(1)).fit(*known)
    return {
        "accuracy": float(ours.score(*fresh)),
        "accuracy_nearest_neighbour": float(neighbour.score(*fresh)),
        "classifier": len(ours.prototypes_),
    }


def _cluster(task: Task, seed: int) -> dict[str, float]:
    """As `art1 fit --target-categories K --shuffle SEED`, with --complement for bit patterns."""
    wanted = len(np.unique(task.classes))
    data = encode_rows(task.rows, ReadSettings(default_complement=True))
    plan = Plan(new_model(Job.CLUSTER, data.encoding), Schedule(shuffle=seed))
    plan = plan_clusters(plan, data.patterns, wanted, may_use_last=True, may_stop_refining=True)
    ours = golden_runner(plan.model).train(data.patterns, plan.schedule).labels
    k_means = make_pipeline(task.usual_encoder(), KMeans(wanted, random_state=seed))
    return {
        "rand_index": adjusted_rand_score(task.classes, ours),
        "rand_index_k_means": adjusted_rand_score(task.classes, k_means.fit_predict(task.rows)),
    }


def _normal_half(task: Task, seed: int) -> tuple[Rows, Rows]:
    normal = np.random.default_rng(seed).permutation(np.flatnonzero(task.is_normal))
    train = normal[: len(normal) // 2]
    return train, np.setdiff1d(np.arange(len(task.rows)), train)


def _two_thirds(task: Task, seed: int) -> tuple[Rows, Rows]:
    order, cut = np.random.default_rng(seed).permutation(len(task.rows)), len(task.rows) * 2 // 3
    return order[:cut], order[cut:]


def _auc(normal: NDArray[np.bool_], scores: ArrayLike) -> float:
    return float(cast(float, roc_auc_score(normal, scores)))  # a number, for two classes
