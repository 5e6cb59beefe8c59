//! `relsep pack`.

use crate::support::{Scratch, TARGET};

#[test]
fn a_snapshot_stands_in_for_its_source() {
    let dir = Scratch::with_shop();
    dir.write("shop/tag.csv", "tag_id,word\na,new\nb,old\n");
    dir.write("shop/tagged.csv", "customer_id,tag_id\n1,a\n1,b\n2,a\n");
    dir.ok(&format!("pack shop {TARGET} -o task.relsep"));
    dir.ok("pack shop -o bare.relsep");
    assert_eq!(
        dir.json("inspect task.relsep"),
        dir.json(&format!("inspect shop {TARGET}"))
    );
    assert_eq!(
        dir.model("task.relsep"),
        dir.model(&format!("shop {TARGET}"))
    );
    for task in [
        TARGET,
        "--target sale.gift --cutoff sale.day --max-features 2",
    ] {
        let (model, predictions) = (
            dir.model(&format!("shop {task}")),
            dir.ok("predict model.json shop").out,
        );
        for file in ["task.relsep", "bare.relsep"] {
            assert_eq!(dir.model(&format!("{file} {task}")), model);
            assert_eq!(
                dir.ok(&format!("predict model.json {file}")).out,
                predictions
            );
        }
    }
}

#[test]
fn facts_are_packed_too() {
    let dir = Scratch::new();
    let fact = |i| format!("red(a{i}). blue(b{i}). pos(t(a{i})). neg(t(b{i})).\n");
    dir.write("f.pl", (0..10).map(fact).collect::<String>());
    dir.ok("pack f.pl -o f.relsep");
    assert_eq!(dir.model("f.relsep"), dir.model("f.pl"));
    assert_eq!(
        dir.ok("predict model.json f.relsep").out,
        dir.ok("predict model.json f.pl").out
    );
}

#[test]
fn damage_anywhere_is_noticed() {
    let dir = Scratch::with_shop();
    dir.ok("pack shop -o whole.relsep");
    let whole = std::fs::read(dir.path("whole.relsep")).unwrap();
    let args = format!("inspect bad.relsep {TARGET}");
    for at in (20..whole.len()).step_by(whole.len() / 25) {
        dir.write("bad.relsep", &whole[..at]);
        dir.run(&args).refused(&["bad.relsep", "cut short"]);
        let mut flipped = whole.clone();
        flipped[at] ^= 0x40;
        dir.write("bad.relsep", flipped);
        dir.run(&args).refused(&["bad.relsep", "pack"]);
    }
    dir.write("bad.relsep", [&whole[..16], &[9], &whole[17..]].concat());
    dir.run(&args).refused(&["version 9", "upgrade"]);
}
