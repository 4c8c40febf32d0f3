"""Estimators for scikit-learn, whose model is one readable program."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal

import numpy
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data

from . import _native, _options, _tables
from ._engine import Engine
from ._errors import Error

if TYPE_CHECKING:
    from typing_extensions import Self

__all__ = ["RuleClassifier", "RuleRegressor"]


class _Rule(BaseEstimator):  # type: ignore[misc]
    """The parameters are those of `noisyn.learn`.

    Fitting gives `report_`, `program_`, and `outliers_`, a mask of the training rows that break the program.
    """

    def __init__(
        self,
        spec: _options.Path | None = None,
        *,
        lambda_value: float | Literal["auto", "cv"] | None = None,
        max_errors: int | None = None,
        loss: Callable[[Any, Any], float] | None = None,
        generator: str | None = None,
        sampler: str | None = None,
        timeout: float | None = None,
        threads: int | None = None,
        seed: int = 0,
        engine: Engine | None = None,
    ) -> None:
        self.spec = spec
        # To scikit-learn, a name that ends in `_` is a result of fitting.
        self.lambda_value = lambda_value
        self.max_errors = max_errors
        self.loss = loss
        self.generator = generator
        self.sampler = sampler
        self.timeout = timeout
        self.threads = threads
        self.seed = seed
        self.engine = engine

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.allow_nan = True
        return tags

    def _columns(self, X: Any, reset: bool) -> list[_tables.Part]:
        is_frame = hasattr(X, "columns")
        if not is_frame:
            X = check_array(X, dtype=object if isinstance(X, list) else None, ensure_all_finite=False)
        validate_data(self, X, reset=reset, skip_check_array=True)
        if hasattr(self, "feature_names_in_") and is_frame:
            return _tables.parts(X)
        # Without names on both sides, the columns go by position.
        names = getattr(self, "feature_names_in_", [f"x{index}" for index in range(X.shape[1])])
        columns = [series for _, series in X.items()] if _tables.is_from("pandas", X, "DataFrame") else X
        columns = columns if is_frame else X.T
        return [_tables.column(name, values) for name, values in zip(names, columns, strict=True)]

    def _fit(self, X: Any, y: Any) -> Self:
        columns, target = self._columns(X, reset=True), "y"
        while target in getattr(self, "feature_names_in_", ()):
            target += "_"
        options = self.get_params(deep=False)
        engine = options.pop("engine") or Engine()
        options["lambda_"] = options.pop("lambda_value")
        self.report_ = engine.learn(_native.Table([*columns, _tables.column(target, y)]), target, **options)
        if self.report_.program is None:
            raise Error(self.report_.summary)
        if self.report_.status == "unexplained":
            warnings.warn(self.report_.summary, ConvergenceWarning, stacklevel=3)
        self.program_ = self.report_.program
        self.outliers_ = numpy.zeros(len(y), bool)
        self.outliers_[[outlier.position for outlier in self.report_.outliers]] = True
        return self

    def _predict(self, X: Any) -> Any:
        check_is_fitted(self)
        return _tables.array(self.program_._native.predict(_native.Table(self._columns(X, reset=False))))


class RuleRegressor(RegressorMixin, _Rule):  # type: ignore[misc]
    """Learns a formula for a number. Where the formula is undefined, it predicts the training rows' median."""

    def fit(self, X: Any, y: Any) -> Self:
        y = column_or_1d(y, warn=True)
        self.median_ = float(numpy.nanmedian(y.astype(float)))
        return self._fit(X, y)

    def predict(self, X: Any) -> Any:
        values = self._predict(X)
        if values.dtype != object:
            return values
        return numpy.array(
            [self.median_ if value is None or isinstance(value, str) else value for value in values], float
        )


class RuleClassifier(ClassifierMixin, _Rule):  # type: ignore[misc]
    """Learns a rule for a label. Where the rule gives no known label, it predicts the commonest."""

    def fit(self, X: Any, y: Any) -> Self:
        y = column_or_1d(y, warn=True)
        check_classification_targets(y)
        self.classes_, counts = numpy.unique(y, return_counts=True)
        self.commonest_ = int(counts.argmax())
        return self._fit(X, y)

    def predict(self, X: Any) -> Any:
        values = self._predict(X).tolist()
        positions = {label: position for position, label in enumerate(self.classes_.tolist())}
        return self.classes_[[positions.get(value, self.commonest_) for value in values]]
