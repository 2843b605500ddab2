"""Find the pairs of records worth comparing."""

from samewise.candidates.search import Candidates, Effort, find_candidates

__all__ = ["Candidates", "Effort", "find_candidates"]
