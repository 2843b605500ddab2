"""Score pairs without labels."""

from samewise.scoring.model import Model
from samewise.scoring.rounds import Scoring

__all__ = ["Model", "Scoring"]
