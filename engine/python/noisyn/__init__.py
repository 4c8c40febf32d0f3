"""Learns programs from examples of which some are wrong, and says which ones.

The functions here use an engine with the bundled plugins. For operators or plugins of your own, make an `Engine`.
"""

from ._completion import Candidate, Completer, Model
from ._engine import Engine, Simplified
from ._errors import DataError, Error, SpecError, UsageError
from ._native import VERSION as __version__
from ._program import Applied, Program
from ._report import Filled, Outlier, Report

__all__ = [
    "Applied",
    "Candidate",
    "Completer",
    "DataError",
    "Engine",
    "Error",
    "Filled",
    "Model",
    "Outlier",
    "Program",
    "Report",
    "Simplified",
    "SpecError",
    "UsageError",
    "__version__",
    "ask",
    "learn",
    "load",
    "simplify",
    "sygus",
    "train",
]

_bundled = Engine()
ask = _bundled.ask
learn = _bundled.learn
load = _bundled.load
simplify = _bundled.simplify
sygus = _bundled.sygus
train = _bundled.train
