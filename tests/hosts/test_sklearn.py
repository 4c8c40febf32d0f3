"""The estimators, in scikit-learn's own machinery."""

import pickle

import numpy
import pandas
import pytest
from noisyn.sklearn import RuleClassifier, RuleRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

SUMS = "{ version: 1, grammar: { S: [input, S + S] }, max_nodes: 5 }"
X = numpy.random.default_rng(0).integers(1, 100, (60, 2))
TRUE = X[:, 0] * X[:, 1]
NOISY = numpy.where(numpy.arange(60) % 20 == 3, 7, TRUE)


def test_a_pipeline_finds_the_rule_and_the_wrong_rows():
    pipeline = pickle.loads(pickle.dumps(make_pipeline(SimpleImputer(), RuleRegressor()).fit(X, NOISY)))
    assert pipeline.predict(X).tolist() == TRUE.tolist()
    assert pipeline[-1].outliers_.tolist() == (NOISY != TRUE).tolist()


def test_cross_validation_and_grid_search():
    assert cross_val_score(RuleRegressor(), X, TRUE, cv=3).tolist() == [1, 1, 1]
    search = GridSearchCV(RuleRegressor(), {"spec": [SUMS, "bitsyn"]}, cv=2)
    with pytest.warns(ConvergenceWarning):
        assert search.fit(X, NOISY).best_params_ == {"spec": "bitsyn"}


def test_a_classifier_reads_text_by_name():
    frame = pandas.DataFrame(
        {"y": [f"{name}@{host}.org" for name in "abcdefghij" for host in ("red", "green", "blue")]}
    )
    labels = ["red", "green", "blue"] * 10
    classifier = RuleClassifier().fit(frame, labels)
    assert classifier.program_.inputs == ["y"]
    assert classifier.predict(pandas.DataFrame({"y": ["zed@green.org", "zed@new.org"]})).tolist() == ["green", "blue"]
    assert cross_val_score(RuleClassifier(), frame, labels, cv=2).tolist() == [1, 1]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("estimator", [RuleClassifier(timeout=0.2), RuleRegressor(timeout=0.2)])
def test_the_api_checks_of_scikit_learn(estimator):
    estimator_checks.check_estimator(estimator, legacy=False)
