//! Which tables and rows are read.

use super::server::{PASSWORD, Server};
use crate::sqlite::check_views;
use crate::support::{Scratch, TARGET, column, mentions};

fn shop() -> (Scratch, Server) {
    let (dir, server) = (Scratch::with_shop(), Server::start());
    server.load_shop(&dir);
    (dir, server)
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_view_is_a_table_once_it_is_named() {
    let (dir, server) = shop();
    check_views(&dir, &server.url(), |sql| server.sql(sql));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_table_that_cannot_be_used_matters_only_if_it_is_linked() {
    let (dir, server) = shop();
    server.sql(&format!(
        "CREATE USER you PASSWORD '{PASSWORD}';
        CREATE TABLE odd AS SELECT '01/02/2024' AS day; CREATE TABLE bare ();
        CREATE TABLE tag AS SELECT 1 AS id FROM generate_series(1, 2); CREATE TABLE tagged AS SELECT 1 AS tag_id;
        CREATE TABLE guarded AS SELECT 1 AS n; ALTER TABLE guarded ENABLE ROW LEVEL SECURITY;
        GRANT SELECT ON ALL TABLES IN SCHEMA public TO you; CREATE TABLE closed (n int)"
    ));
    let task = format!("{} {TARGET}", server.url().replace("//me:", "//you:"));
    let model = dir.model(&format!("shop {TARGET}"));
    for sample in ["", "--sample 500"] {
        let run = dir.ok(&format!("fit {task} {sample} -o model.json"));
        mentions(
            &run.err,
            &["odd is left", "guarded is left", "closed is left"],
        );
        assert_eq!(dir.read("model.json"), model);
    }
    for (change, undo, word) in [
        (
            "ALTER TABLE sale ENABLE ROW LEVEL SECURITY",
            "ALTER TABLE sale DISABLE ROW LEVEL SECURITY",
            "row-level security",
        ),
        (
            "REVOKE SELECT ON sale FROM you; GRANT SELECT (sale_id, amount) ON sale TO you",
            "GRANT SELECT ON sale TO you",
            "permission denied for table sale",
        ),
        ("CREATE TABLE visit (customer_id int)", "", "table visit"),
    ] {
        server.sql(change);
        dir.run(&format!("fit {task}")).refused(&[word, "ignore"]);
        server.sql(undo);
    }
    dir.write("s.toml", "ignore = 'visit'");
    server
        .sql("REVOKE SELECT ON sale FROM you; GRANT SELECT (sale_id, customer_id) ON sale TO you");
    mentions(
        &dir.ok(&format!("inspect {task} --schema s.toml")).err,
        &["day, channel"],
    );
}

#[test]
#[ignore = "needs PostgreSQL"]
fn inherited_rows_count_once_and_keys_lead_to_other_schemas() {
    let (dir, server) = shop();
    server.sql(
        "CREATE TABLE visit (who int, n int);
        CREATE TABLE late_visit (FOREIGN KEY (who) REFERENCES customer) INHERITS (visit);
        INSERT INTO visit VALUES (1, 1); INSERT INTO late_visit VALUES (1, 2), (2, 2);
        CREATE SCHEMA far; CREATE TABLE far.sale (code int PRIMARY KEY); CREATE TABLE far.other (n int);
        CREATE TABLE far.area (name text PRIMARY KEY, deal int REFERENCES far.sale) PARTITION BY HASH (name);
        CREATE TABLE far.area_0 PARTITION OF far.area FOR VALUES WITH (MODULUS 1, REMAINDER 0);
        INSERT INTO far.sale VALUES (1); INSERT INTO far.area SELECT DISTINCT region, 1 FROM customer LIMIT 1;
        UPDATE customer SET region = (SELECT name FROM far.area);
        ALTER TABLE customer ADD FOREIGN KEY (region) REFERENCES far.area",
    );
    let url = server.url();
    let expected = [
        "area.deal>far.sale 1",
        "customer.region>area 120",
        "sale.customer_id>customer 480",
        "visit.who>customer 3",
    ];
    assert_eq!(dir.joins(&url), expected);
    assert_eq!(
        dir.json(&format!("inspect {url}"))["tables"]
            .as_array()
            .unwrap()
            .len(),
        5
    );
}

#[test]
#[ignore = "needs PostgreSQL"]
fn money_infinity_and_microseconds_load() {
    let (dir, server) = (Scratch::new(), Server::start());
    server.sql(
        "CREATE DOMAIN cash AS money; CREATE DOMAIN fee AS cash;
        CREATE TABLE event (at timestamptz PRIMARY KEY, fee fee, until date, big bool, open bool);
        INSERT INTO event SELECT '2024-01-01 00:00Z'::timestamptz + i * interval '250 microseconds',
            (i % 7 * 900 - 999.5)::money, CASE WHEN i % 3 = 0 THEN 'infinity' WHEN i = 1 THEN '-infinity'
            WHEN i = 2 THEN '0044-03-15 BC' ELSE date '2024-01-01' + i % 5 END, i % 7 > 3, i % 3 = 0
        FROM generate_series(1, 120) AS i;
        CREATE TABLE note (at timestamptz REFERENCES event, n int); INSERT INTO note SELECT at, 1 FROM event",
    );
    let url = server.url();
    assert_eq!(dir.joins(&url), ["note.at>event 120"]);
    server.sql("CREATE VIEW echo AS SELECT at AS moment FROM event");
    dir.write(
        "s.toml",
        "[tables.echo]\nreferences = [{ columns = 'moment', table = 'event' }]",
    );
    assert_eq!(
        dir.joins(&format!("{url} --schema s.toml"))[0],
        "echo.moment>event 120"
    );
    assert_eq!(dir.role(&url, "until"), "time");
    mentions(
        &dir.learns(&format!("{url} --target event.big")),
        &["Fee is "],
    );
    let predictions = dir.ok(&format!("predict model.json {url}")).out;
    assert_eq!(column(&predictions, 0)[0], "2024-01-01 00:00:00.00025");
}
