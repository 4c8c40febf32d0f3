"""Learns programs from examples of which some are wrong, and says which ones.

The functions here use an engine with the bundled plugins. For operators or plugins of your own, make an `Engine`.
"""

from ._completion import Candidate, Completer, Model
from ._engine import Audit, Engine, Simplified, Solved
from ._errors import DataError, Error, SpecError, UsageError
from ._native import VERSION as __version__
from ._native import install_z3
from ._program import Applied, Program
from ._report import Filled, Outlier, Report

__all__ = [
    "Applied",
    "Audit",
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
    "Solved",
    "SpecError",
    "UsageError",
    "__version__",
    "ask",
    "check",
    "check_plugin",
    "check_sygus",
    "install_z3",
    "learn",
    "listing",
    "load",
    "simplify",
    "solve",
    "spec",
    "sygus",
    "train",
]

_bundled = Engine()
ask = _bundled.ask
check = _bundled.check
check_plugin = _bundled.check_plugin
check_sygus = _bundled.check_sygus
learn = _bundled.learn
listing = _bundled.listing
load = _bundled.load
simplify = _bundled.simplify
solve = _bundled.solve
spec = _bundled.spec
sygus = _bundled.sygus
train = _bundled.train
