"""The table of `art1 bench --quality`."""

import json
import sys
from dataclasses import asdict
from pathlib import Path

from art1.host.output.text_table import print_table
from art1.host.quality.scores import check_rtl, score
from art1.host.quality.tasks import UCI_FILES, find_tasks

__all__ = ["print_quality"]

_ROWS = {
    "auc": ("detect: AUC", ".3f"),
    "auc_isolation_forest": ("  IsolationForest", ".3f"),
    "auc_nearest_neighbour": ("  nearest neighbour", ".3f"),
    "false_alarms": ("detect: false alarms, 1% asked", ".1%"),
    "caught": ("detect: novel rows flagged", ".0%"),
    "accuracy": ("classify: accuracy", ".1%"),
    "accuracy_nearest_neighbour": ("  nearest neighbour", ".1%"),
    "categories": ("most categories in either job", "d"),
    "rand_index": ("cluster: adjusted Rand index", ".2f"),
    "rand_index_k_means": ("  k-means", ".2f"),
    "equal_answers": ("rows answered alike by the RTL", ","),
}


def print_quality(folder: Path | None, simulator: str | None, *, as_json: bool) -> None:
    columns = []
    for task in find_tasks(folder):
        print(f"Measuring {task.name}", file=sys.stderr)
        columns.append(asdict(score(task)))
        if simulator:
            columns[-1]["equal_answers"] = check_rtl(task, simulator)
    names = [column["data"] for column in columns]
    for name, (file, *_) in UCI_FILES.items():
        if name not in names:
            print(f"art1: leaving out {name}: give --data DIR with {file}", file=sys.stderr)
    if as_json:
        print(json.dumps({"quality": columns}))
        return
    rows = [
        [title, *(format(column[key], style) for column in columns)]
        for key, (title, style) in _ROWS.items()
        if key in columns[0]
    ]
    print_table(["", *names], rows)
