"""Print, as JSON, the column pairs that Valentine's matchers find in one schema task. `schemas.py` runs this.

Each matcher has its default settings, which read a sample of 1,000 rows. Its ranking is cut into pairs in two
ways: its default assignment, and mutual best pairs.
"""

import json
import sys
from pathlib import Path

import pandas as pd
from valentine import valentine_match
from valentine.algorithms import (
    Coma,
    DistributionBased,
    JaccardDistanceMatcher,
    SimilarityFlooding,
)

MATCHERS = {
    "COMA": Coma(use_instances=True),
    "distribution": DistributionBased(),
    "Jaccard": JaccardDistanceMatcher(),
    "flooding": SimilarityFlooding(),
}

if __name__ == "__main__":
    tables = [pd.read_csv(Path(sys.argv[1]) / name) for name in ("a.csv", "b.csv")]
    found = {}
    for name, matcher in MATCHERS.items():
        ranking = valentine_match(tables, matcher)
        cuts = {"assigned": ranking.one_to_one_hungarian(), "mutual": ranking.one_to_one_mutual_top()}
        for cut, pairs in cuts.items():
            found[f"{name}, {cut}"] = [(pair.source_column, pair.target_column) for pair in pairs]
    print(json.dumps(found))
