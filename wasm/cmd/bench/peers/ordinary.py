"""Gradient boosting and a random forest on a table as it comes, with gaps and text.

    python ordinary.py FOLDER TARGET

The folder holds train.csv, test.csv and the product's fit.json. Prints the seconds that both peers take together, and the
product's loss over the better one's. A loss is the root mean squared error of a number, or of the classes' probabilities.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import ensemble

MOST_CATEGORIES = 254  # that boosting takes as such
CUSHION = 0.05  # this share of a constant's loss is added to both, so that a nearly solved table counts no more than others


def as_numbers(features):
    """Returns them with text as codes, and which columns are categories."""
    columns, are_categories = [], []
    for _, column in features.items():
        is_text = not pd.api.types.is_numeric_dtype(column)
        codes, levels = pd.factorize(column, sort=True)
        columns.append(np.where(codes < 0, np.nan, codes) if is_text else column.to_numpy(float))
        are_categories.append(is_text and len(levels) <= MOST_CATEGORIES)
    return np.column_stack(columns), are_categories


def main(folder, target):
    train, test = (pd.read_csv(Path(folder, name)) for name in ("train.csv", "test.csv"))
    tables = json.loads(Path(folder, "fit.json").read_text())["tables"]
    start = time.perf_counter()
    x, are_categories = as_numbers(pd.concat([train, test]).drop(columns=target))
    known, fresh, y = x[: len(train)], x[len(train) :], train[target].to_numpy()
    if pd.api.types.is_numeric_dtype(train[target]):
        boosting = ensemble.HistGradientBoostingRegressor(categorical_features=are_categories, random_state=0)
        forest = ensemble.RandomForestRegressor(n_jobs=-1, random_state=0)
        theirs = [peer.fit(known, y).predict(fresh) for peer in (boosting, forest)]
        ours, truth, constant = np.array(tables["predictions"]["mean"], float), test[target].to_numpy(), y.mean()
    else:
        boosting = ensemble.HistGradientBoostingClassifier(categorical_features=are_categories, random_state=0)
        forest = ensemble.RandomForestClassifier(n_jobs=-1, random_state=0)
        theirs = [peer.fit(known, y).predict_proba(fresh) for peer in (boosting, forest)]
        ours = np.column_stack([np.array(tables["probabilities"][name], float) for name in forest.classes_])
        truth, constant = test[target].to_numpy()[:, None] == forest.classes_, (y[:, None] == forest.classes_).mean(axis=0)
    seconds = time.perf_counter() - start

    def loss(predicted):
        return np.sqrt(np.mean((predicted - truth) ** 2))

    cushion = CUSHION * loss(constant)
    print(json.dumps({"Seconds": seconds, "Value": (loss(ours) + cushion) / (min(map(loss, theirs)) + cushion)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
