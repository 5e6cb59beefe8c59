//! Damaged queries in a saved model. Set `RELSEP_FUZZ` to the number of models for a longer run.

use fastrand::Rng;
use relsep::model::Model;
use relsep::{Budget, io, sql};
use serde_json::{Value, json};

use crate::support::kept;

/// The JSON pointer of `value`, which is `at`, and of all within it.
fn pointers(value: &Value, at: String, all: &mut Vec<String>) {
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        pointers(item, format!("{at}/{index}"), all);
    }
    for (name, item) in value.as_object().into_iter().flatten() {
        pointers(item, format!("{at}/{name}"), all);
    }
    all.push(at);
}

#[test]
fn a_damaged_query_is_refused_or_runs() {
    let runs = std::env::var("RELSEP_FUZZ").map_or(3000, |runs| runs.parse().unwrap());
    let whole: Value = io::read_json(kept("v1/model.json")).unwrap();
    let model: Model = serde_json::from_value(whole.clone()).unwrap();
    let data = io::load_as(kept("v1/shop"), model.schema(), &Default::default()).unwrap();
    let mut places = Vec::new();
    pointers(&whole["predictor"], "/predictor".into(), &mut places);
    let odd = [
        json!(-1),
        json!(7),
        json!(u32::MAX),
        json!(1e308),
        json!([]),
        json!(""),
    ];
    let (mut rng, mut read) = (Rng::with_seed(4), 0);
    for _ in 0..runs {
        let mut damaged = whole.clone();
        let [place, donor] = [0; 2].map(|_| rng.choice(&places).unwrap());
        let value = [whole.pointer(donor), rng.choice(&odd)][rng.usize(..2)];
        *damaged.pointer_mut(place).unwrap() = value.unwrap().clone();
        let Ok(model) = serde_json::from_value::<Model>(damaged) else {
            continue;
        };
        read += 1;
        let classifier = model.classifier().unwrap();
        for feature in classifier.features().filter(|it| it.query.check().is_ok()) {
            let _ = (feature.query.describe(model.schema()), feature.query.rule());
        }
        let _ = sql::classifier(classifier, model.schema(), &Default::default());
        let _ = model.predict(
            data.database(),
            data.entities().unwrap(),
            &Budget::default(),
        );
    }
    assert!(read > runs / 50, "{read}");
}
