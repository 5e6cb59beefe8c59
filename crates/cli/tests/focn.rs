//! `focn learn` and `predict`, on facts and on SQLite files, which they query and never load.

use std::fs;
use std::process::Command;

use fastrand::Rng;
use rusqlite::Connection;
use serde_json::{Value, json};
use tempfile::TempDir;

const TABLES: &str = "CREATE TABLE e (arg1, arg2); CREATE TABLE p (arg1 INTEGER PRIMARY KEY);";
const INDEXES: &str = "CREATE INDEX i ON e(arg1, arg2); CREATE INDEX j ON e(arg2);";

struct Folder(TempDir);

impl Folder {
    fn new(sql: &str, examples: &str) -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.execute(sql);
        folder.write("examples.csv", examples);
        folder
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    fn execute(&self, sql: &str) {
        let db = Connection::open(self.0.path().join("graph.db")).unwrap();
        db.execute_batch(&format!("BEGIN; {sql} COMMIT;")).unwrap();
    }

    /// The exit status, and the JSON or else the complaint.
    fn run(&self, line: &str) -> (i32, Value) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_relsep"));
        command.current_dir(&self.0).args(line.split(' '));
        command.args(["--examples", "examples.csv", "--json"]);
        let output = command.output().unwrap();
        let complaint = || String::from_utf8_lossy(&output.stderr).into();
        let result = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| complaint());
        (output.status.code().unwrap(), result)
    }

    fn predictions(&self, data: &str) -> Vec<(String, String)> {
        let (status, result) = self.run(&format!("predict model.json {data}"));
        assert_eq!(status, 0, "{result}");
        let row = |row: &Value| ["id", "prediction"].map(|it| row[it].as_str().unwrap().into());
        let rows = result["predictions"].as_array().unwrap().iter();
        let mut rows = Vec::from_iter(rows.map(|it| row(it).into()));
        rows.sort();
        rows
    }
}

#[test]
fn a_file_and_its_facts_give_the_same_answers() {
    let mut verdicts = Vec::new();
    for seed in 0..12 {
        let mut rng = Rng::with_seed(seed);
        let (mut sql, mut facts) = (format!("{TABLES} {INDEXES}"), String::new());
        for a in 0..20 {
            let b = (a + rng.u32(1..3)) % 20;
            // A number and its text are one element.
            sql += &format!("INSERT INTO e VALUES ({a}, '{b}'), ({a}, NULL);");
            facts += &format!("e({a},{b}).");
            if a % 9 == 0 {
                sql += &format!("INSERT INTO p VALUES ({a});");
                facts += &format!("p({a}).");
            }
        }
        let labels = (0..7).map(|at| ((3 * at).to_string(), ["neg", "pos"][at % 2].to_string()));
        let mut labels = Vec::from_iter(labels);
        labels.sort();
        let rows = labels.iter().map(|(id, label)| format!("{id},{label}\n"));
        let folder = Folder::new(&sql, &format!("arg1,label\n{}", String::from_iter(rows)));
        folder.write("graph.pl", &facts);

        let options = format!("--radius 1 --parameters {} -o model.json", seed % 3);
        let [file, loaded] = ["graph.db", "graph.pl"].map(|data| {
            let (status, answer) = folder.run(&format!("focn learn {data} {options}"));
            assert_eq!(status, 0, "{answer}");
            if answer["verdict"] == "yes" {
                assert_eq!(folder.predictions("graph.db"), labels);
                assert_eq!(folder.predictions("graph.pl"), labels);
            }
            let parameters = answer["parameters"].as_array().unwrap().len();
            (answer["verdict"].clone(), parameters)
        });
        assert_eq!(file, loaded, "seed {seed}");
        verdicts.push(file.0);
    }
    assert!(verdicts.contains(&json!("yes")) && verdicts.contains(&json!("no")));
}

#[test]
fn a_missing_index_is_answered_with_its_statement() {
    let rows = "INSERT INTO e VALUES (1, 2); CREATE INDEX i ON e(arg1, arg2);";
    let folder = Folder::new(&format!("{TABLES} {rows}"), "arg1,label\n1,pos\n2,neg\n");
    let (status, complaint) = folder.run("focn learn graph.db");
    let (_, statements) = complaint.as_str().unwrap().split_once('\n').unwrap();
    let statement = r#"CREATE INDEX "e_arg2" ON "e"("arg2");"#;
    assert_eq!((status, statements.trim()), (2, statement));
    folder.execute(statement);
    assert_eq!(folder.run("focn learn graph.db").1["verdict"], "yes");
}

#[test]
fn a_hub_stops_the_learner_and_not_a_hypothesis() {
    let sql = format!(
        "{TABLES} {INDEXES} INSERT INTO e VALUES ('a', 'b'), ('c', 'd'), ('c', 'e');
        WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 25000)
        INSERT INTO e SELECT 'hub', i FROM n;"
    );
    let folder = Folder::new(&sql, "arg1,label\na,pos\nc,neg\n");
    assert_eq!(folder.run("focn learn graph.db -o model.json").0, 0);
    folder.write("examples.csv", "arg1,label\na,pos\nhub,neg\n");
    let (status, answer) = folder.run("focn learn graph.db --radius 1");
    let hub = json!({ "element": "hub", "degree": 25_000 });
    assert_eq!((status, &answer["hub"]), (3, &hub));
    let expected = [("a", "pos"), ("hub", "neg")].map(|(id, label)| (id.into(), label.into()));
    assert_eq!(folder.predictions("graph.db"), expected);
}

/// A formula in `free`, of at most that binding rank and of width 1.
fn formula(rng: &mut Rng, free: &[&str], rank: usize) -> String {
    let [a, b] = [0; 2].map(|_| *rng.choice(free).unwrap());
    if rank == 0 {
        return match rng.u8(..6) {
            0 => format!("e({a},{b})"),
            1 => format!("p({a})"),
            2 | 3 => format!("entity({})", free[free.len() - 1]),
            _ => format!("not entity({a})"),
        };
    }
    let bound = ["y", "z"][rank - 1];
    let inner = formula(rng, &[free, &[bound]].concat(), rank - 1);
    let [from, to] = [[a, bound], [bound, a]][rng.usize(..2)];
    match rng.u8(..3) {
        0 => format!("exists {bound} (e({from},{to}) and {inner})"),
        1 => format!("forall {bound} (e({from},{to}) -> {inner})"),
        _ => format!("odd(#({bound}).(e({from},{to}) and {inner}))"),
    }
}

#[test]
fn labels_that_a_formula_makes_are_never_refused() {
    let (mut rng, mut mixed, mut need_entity) = (Rng::with_seed(5), 0, 0);
    while mixed < 40 {
        // Short cycles, in which little but `entity` tells elements apart.
        let mut sql = format!("{TABLES} {INDEXES} INSERT INTO p VALUES (0);");
        let (mut facts, mut ids) = ("p(0).".to_string(), Vec::new());
        for a in 0..16 {
            let b = a / 4 * 4 + (a + 1) % 4;
            sql += &format!("INSERT INTO e VALUES ({a}, {b});");
            facts += &format!("e({a},{b}).");
            ids.extend((a == 0 || rng.bool()).then(|| a.to_string()));
        }
        let folder = Folder::new(&sql, &format!("arg1\n{}\n", ids.join("\n")));
        folder.write("graph.pl", &facts);
        let rank = rng.usize(1..=2);
        let concept = formula(&mut rng, &["x"], rank).replace(' ', "\t");
        let (_, truth) = folder.run(&format!("focn eval graph.pl {concept}"));
        let holds = |id| truth["answers"].as_array().unwrap().contains(&json!([id]));
        let label = |id: &String| {
            (
                id.clone(),
                ["neg", "pos"][holds(id.clone()) as usize].into(),
            )
        };
        let mut labels: Vec<(String, String)> = ids.iter().map(label).collect();
        if labels.iter().all(|(_, label)| *label == labels[0].1) {
            continue;
        }
        mixed += 1;
        labels.sort();
        let rows = labels.iter().map(|(id, label)| format!("{id},{label}\n"));
        let rows = String::from_iter(rows);
        folder.write("examples.csv", &format!("arg1,label\n{rows}"));
        let options = format!("--rank {} --width {}", truth["rank"], truth["width"]);
        for data in ["graph.db", "graph.pl"] {
            let (_, answer) = folder.run(&format!("focn learn {data} {options} -o model.json"));
            assert_eq!(answer["verdict"], "yes", "{concept} on {data}");
            assert_eq!(folder.predictions("graph.db"), labels);
            assert_eq!(folder.predictions("graph.pl"), labels);
            need_entity += usize::from(answer["formula"].to_string().contains("entity"));
        }
    }
    assert!(need_entity > 20, "{need_entity}");
}

#[test]
fn a_hypothesis_does_without_the_default_entities_if_it_can() {
    let rows = "INSERT INTO e VALUES (1, 2), (3, 4);";
    let sql = format!("{TABLES} {INDEXES} {rows}");
    let folder = Folder::new(&sql, "arg1,label\n1,pos\n2,neg\n");
    assert_eq!(folder.run("focn learn graph.db -o model.json").0, 0);
    folder.write("examples.csv", "arg1\n3\n");
    assert_eq!(folder.predictions("graph.db"), [("3".into(), "pos".into())]);
}
