"""The estimators, in scikit-learn's tools and under its own checks."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import estimator_checks_generator

import relsep
from relsep.sklearn import ScorecardClassifier, ScorecardRegressor, ScorecardTransformer

pytestmark = pytest.mark.filterwarnings("ignore::relsep.RelsepWarning")


@pytest.fixture
def X(shop):
    return shop["customer"][["customer_id", "renewal"]]


@pytest.fixture
def y(shop):
    return shop["customer"]["churned"]


def test_the_classifier_is_the_card_of_fit(shop, X, y, model):
    fitted = ScorecardClassifier(shop, entity="customer").fit(X, y)
    scores = model.predict(shop)
    assert list(fitted.predict(X)) == list(scores["prediction"])
    assert list(fitted.predict_proba(X)[:, 1]) == pytest.approx(list(scores["probability"]))
    assert list(pickle.loads(pickle.dumps(fitted)).predict(X)) == list(scores["prediction"])
    assert clone(fitted).tables is shop


def test_rows_line_up_in_any_order_and_any_form(shop, X, y):
    rng = np.random.default_rng(0)
    weights, order = rng.integers(0, 4, len(X)), rng.permutation(len(X))
    first = ScorecardClassifier(shop, "customer").fit(X, y, weights)
    second = clone(first).fit(X.iloc[order], y.to_numpy()[order], weights[order])
    repeated = clone(first).fit(X.loc[X.index.repeat(weights)], y.repeat(weights))
    assert first.model_.card == second.model_.card == repeated.model_.card
    assert first.model_.card["examples"] == (weights > 0).sum()
    assert first.model_.card != clone(first).fit(X, y, weights > 0).model_.card
    expected, rows = first.predict_proba(X), [5, 3, 5, 700]
    some = X.iloc[rows]
    forms = [some, some.to_numpy(), some.to_numpy().tolist(), pl.from_pandas(some)]
    for form in [*forms, some[["renewal", "customer_id"]], some.set_index("customer_id")]:
        assert (first.predict_proba(form) == expected[rows]).all()


@pytest.mark.parametrize("recode", [lambda y: y == "no", lambda y: np.where(y == "yes", 7, 3)])
def test_a_recoded_target_in_the_tables_does_not_leak(shop, X, y, recode):
    labels = np.asarray(recode(y))
    with pytest.warns(relsep.RelsepWarning, match="customer.churned is left out"):
        fitted = ScorecardClassifier(shop, "customer").fit(X, labels)
    clean = {**shop, "customer": shop["customer"].drop(columns="churned")}
    honest = ScorecardClassifier(clean, "customer").fit(X, labels)
    assert fitted.model_.card["lines"] == honest.model_.card["lines"]
    assert fitted.predict(X).dtype == labels.dtype


def test_an_amount_in_the_tables_does_not_leak(shop, X):
    noise = np.random.default_rng(0).uniform(1, 100, len(X))
    shop["customer"]["spend"] = noise
    named = pd.Series(noise + np.arange(len(X)) % 7, name="spend")
    for labels in (noise, np.log(noise), named):
        assert ScorecardRegressor(shop, "customer").fit(X, labels).score(X, labels) < 0.1
    assert ScorecardClassifier(shop, "customer").fit(X, noise > 50).score(X, noise > 50) < 0.65


def test_cross_validation_grid_search_and_pipelines(shop, X, y):
    classifier = ScorecardClassifier(shop, "customer")
    scores = cross_val_score(classifier, X, y, cv=2, scoring="roc_auc", n_jobs=2)
    assert ((scores > 0.9) & (scores < 0.99)).all()
    search = GridSearchCV(classifier, {"max_lines": [1, 4]}, cv=2, scoring="roc_auc")
    assert search.fit(X, y, sample_weight=np.ones(len(X))).best_params_ == {"max_lines": 4}
    pipeline = make_pipeline(ScorecardTransformer(shop, "customer"), LogisticRegression())
    assert 0.85 < pipeline.set_output(transform="pandas").fit(X, y).score(X, y) < 0.95
    assert "Days since the latest order" in pipeline[-1].feature_names_in_[0]


def test_the_regressor_learns_an_amount(shop):
    spent = shop["orders"].groupby("customer_id")["total"].sum()
    assert (
        ScorecardRegressor(shop, "customer").fit(spent.index, spent).score(spent.index, spent) > 0.8
    )


def test_what_is_no_key_is_refused(shop, X, y):
    classifier = ScorecardClassifier(shop, "customer")
    faults = {
        "belongs in the tables": shop["customer"][["customer_id", "plan"]],
        "needs the key": shop["customer"][["plan", "region"]],
        "unknown id": X.assign(customer_id=X["customer_id"] + 1),
        "missing value": X.assign(renewal=X["renewal"].shift()),
    }
    for message, rows in faults.items():
        with pytest.raises(relsep.DataError, match=message):
            classifier.fit(rows, y)
    with pytest.raises(relsep.DataError, match="needs a column of cutoffs"):
        classifier.fit(X, y).predict(X[["customer_id"]])


def keyed(kind):
    """scikit-learn's checks pass matrices. This estimator files their rows in a table, by a key."""

    def wrap(name):
        def method(self, X, *args, **keywords):
            rows = pd.DataFrame(np.asarray(X, dtype=float)).add_prefix("x")
            if name == "fit":
                self._width = rows.shape[1]
            elif rows.shape[1] != getattr(self, "_width", rows.shape[1]):
                raise ValueError("the matrix has another width than in training")
            ids = "k" + pd.util.hash_pandas_object(rows, index=False).astype(str)
            keys, own = ids.to_numpy(dtype=object)[:, None], self.tables
            self.tables = {"thing": rows.assign(thing_id=ids).drop_duplicates()}
            try:
                return getattr(kind, name)(self, keys, *args, **keywords)
            finally:
                self.tables = own

        def fit(self, X, y, sample_weight=None):
            return method(self, X, y, sample_weight)

        return fit if name == "fit" else method

    names = [it for it in ("fit", "predict", "predict_proba", "transform") if hasattr(kind, it)]
    name = f"Keyed{kind.__name__}"
    globals()[name] = type(name, (kind,), {"__module__": __name__, **{n: wrap(n) for n in names}})
    return globals()[name]("", "thing", quiet=True)


# These are about the shape, density and numbers of a matrix, where our X has keys.
OF_MATRICES = {
    "check_complex_data",
    "check_estimator_sparse_array",
    "check_estimator_sparse_matrix",
    "check_estimator_sparse_tag",
    "check_estimators_empty_data_messages",
    "check_estimators_nan_inf",
    "check_fit1d",
    "check_fit2d_predict1d",
    "check_n_features_in",
    "check_n_features_in_after_fitting",
}
CHECKS = [
    pytest.param(estimator, check, id=f"{kind.__name__}-{check.func.__name__}")
    for kind in (ScorecardClassifier, ScorecardRegressor, ScorecardTransformer)
    for estimator, check in estimator_checks_generator(keyed(kind))
    if check.func.__name__ not in OF_MATRICES
]


@pytest.mark.parametrize(("estimator", "check"), CHECKS)
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)
