"""Each job gives what the command gives."""

import io
import json
import pickle
from datetime import date, timedelta

import duckdb
import pandas as pd
import pytest
from conftest import FIXTURES, FLAGS, SHOP, TASK, command, read

import relsep

EITHER = FIXTURES / "exact/either.pl"
STORE = FIXTURES / "store/tables"


def same_rows(frame, csv, **reading):
    expected = pd.read_csv(io.StringIO(csv), **reading)
    pd.testing.assert_frame_equal(frame, expected, check_dtype=False, atol=1e-6)


def test_the_card(model):
    assert f"{model}\n" == f"{model.card}\n" == command("fit", SHOP, *FLAGS)
    assert dict(model.card) == json.loads(command("fit", SHOP, *FLAGS, "--json"))


def test_predict_and_features(model, shop, saved):
    same_rows(model.predict(shop, reasons=2), command("predict", saved, SHOP, "--reasons=2"))
    early = command("predict", saved, SHOP, "--as-of=2024-12-01")
    same_rows(model.predict(shop, as_of=date(2024, 12, 1)), early)
    same_rows(model.features(shop), command("features", saved, SHOP))
    same_rows(model.features(shop, measures=True), command("features", saved, SHOP, "--measures"))


def test_examples_keep_their_order_and_their_cutoffs(model, shop):
    times = pd.to_datetime(["2025-03-01", "2024-06-01", "2024-09-01"], utc=True)
    wanted = pd.DataFrame({"customer.customer_id": [1003, 1001, 1003], "cutoff": times})
    scores = model.predict(shop, examples=wanted)
    assert list(scores["id"]) == [1003, 1001, 1003]
    assert list(scores["cutoff"]) == list(times)
    for row in scores.itertuples():
        assert row.score == model.predict(shop, as_of=row.cutoff).set_index("id")["score"][row.id]


def test_probabilities_cover_every_class(shop):
    model = relsep.fit(shop, target="customer.region", max_lines=2)
    chances, scores = model.probabilities(shop).set_index("id"), model.predict(shop)
    assert list(chances) == [f"probability_{name}" for name in model.classes]
    assert list(chances.sum(axis=1)) == pytest.approx([1] * 800)
    assert list(chances.max(axis=1)) == pytest.approx(list(scores["probability"]))


def test_explain_evaluate_inspect_and_cv(model, shop, saved, tmp_path):
    assert model.explain(shop, 1001).text == command("explain", saved, SHOP, "--id=1001").rstrip()
    assert model.evaluate(shop, quiet=True) == json.loads(
        command("evaluate", saved, SHOP, "--json")
    )
    assert relsep.inspect(SHOP, **TASK) == json.loads(command("inspect", SHOP, *FLAGS, "--json"))
    result, rows = relsep.cv(shop, folds=2, **TASK), tmp_path / "rows.csv"
    printed = command("cv", SHOP, *FLAGS, "--folds=2", "--json", "--predictions", rows)
    assert result == json.loads(printed)
    same_rows(result.predictions, rows.read_text())


def test_refit(model, shop, saved):
    add = "count(orders, last 90d)"
    edited = model.refit(shop, drop=3, add=add, cuts={1: [30, 90]}, name={2: "Bills"}, cost=(5, 1))
    edits = ["--drop=3", "--add", add, "--cuts=1=30,90", "--name=2=Bills", "--cost=5:1"]
    assert f"{edited}\n" == command("refit", saved, SHOP, *edits)


def test_a_question_and_its_examples():
    store, test = read(STORE), "count(orders) = 0"
    question = {"entity": "customer", "predict": test, "within": timedelta(60)}
    made = relsep.examples(store, from_=date(2024, 1, 1), **question)
    flags = ["--for=customer", "--predict", test, "--within=60d", "--from=2024-01-01"]
    same_rows(made, command("examples", STORE, *flags), parse_dates=["cutoff", "known_at"])
    assert relsep.fit(store, examples=made, max_lines=2, quiet=True).card["examples"] == len(made)


def test_the_sql_gives_the_scores(model, shop):
    connection = duckdb.connect()
    for name, frame in shop.items():
        connection.register(name, frame)
    scores = connection.sql(model.sql("duckdb")).df()
    expected = model.predict(shop).set_index("id")["score"].to_dict()
    assert dict(zip(scores["id"].astype(int), scores["score"], strict=True)) == expected


def test_saving_pickling_and_reports(model, shop, tmp_path):
    model.save(tmp_path / "model.json")
    copies = [relsep.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(model))]
    for copy in copies:
        pd.testing.assert_frame_equal(copy.predict(shop), model.predict(shop))
        assert "Days since the latest order" in copy.report(data=shop, quiet=True)
        with pytest.raises(relsep.ModelError, match="needs some"):
            copy.report()
    assert copies[1].card.text == model.card.text
    page = model.report(tmp_path / "report.html")
    assert page == (tmp_path / "report.html").read_text("utf-8")
    assert "Validated AUC" in page


def test_a_notebook_shows_users_text_as_text(model, shop):
    page = model.refit(shop, name={1: "<script>late</script>"})._repr_html_()
    assert "&lt;script&gt;late" in page
    assert "<script" not in page


def test_a_snapshot_gives_the_same_card(model, shop, tmp_path):
    relsep.pack(shop, tmp_path / "shop.relsep", **TASK)
    assert relsep.fit(tmp_path / "shop.relsep").card == model.card


@pytest.mark.filterwarnings("ignore:no fact mentions")
def test_exact_questions(tmp_path):
    proof = tmp_path / "no.json"
    answer = relsep.separate(EITHER, "cq:1", certificate=proof)
    assert (answer.verdict, answer.model) == ("no", None)
    assert relsep.verify(proof, EITHER).verdict == "accepted"
    assert relsep.separate(EITHER, "cq:1", min_errors=True, error="25%").verdict == "yes"
    assert relsep.qbe(EITHER, "cq").verdict == "no"
    closure = command("separate", EITHER, "-l", "cq:1", "--closure-test", "--json")
    assert relsep.closure(EITHER, "cq:1") == json.loads(closure)
    with pytest.raises(TypeError, match="verdict"):
        bool(answer)

    labels = {"apple": "neg", "chili": "pos", "lime": "pos", "leek": "neg"}
    found = relsep.separate(EITHER, "cq:2").model.predict(EITHER)
    for rows in (found, relsep.classify(EITHER, EITHER, "cq:2")):
        assert dict(zip(rows["id"], rows["prediction"], strict=True)) == labels
    with pytest.raises(relsep.DataError):
        relsep.classify(EITHER, EITHER, "cq:1")
