"""Score clusters against a truth."""

from samewise.evaluation.pairwise import Pairwise
from samewise.evaluation.scores import Scores, score_clusters

__all__ = ["Pairwise", "Scores", "score_clusters"]
