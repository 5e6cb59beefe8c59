//! PostgreSQL. Each test starts a server of its own, on loopback in a scratch folder.
//! Run them with `cargo test -p relsep-cli postgres -- --ignored`.

mod connection;
mod server;
mod tables;

use std::io::{self, Read};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::thread;

use self::server::{PASSWORD, Server};
use crate::sample::{LARGE, check_cut, check_untidy_keys};
use crate::support::{Scratch, TARGET, kept, mentions};

#[test]
#[ignore = "needs PostgreSQL"]
fn the_model_is_that_of_the_csv_files() {
    let (dir, server) = (Scratch::with_shop(), Server::start());
    let url = server.url();
    dir.run(&format!("inspect {url}"))
        .refused(&["no table", "search_path"]);
    server.load_shop(&dir);
    assert_eq!(
        dir.model(&format!("{url} {TARGET}")),
        dir.model(&format!("shop {TARGET}"))
    );
    assert_eq!(
        dir.ok(&format!("predict model.json {url}")).out,
        dir.ok("predict model.json shop").out
    );
    let run = dir.ok(&format!("pack {url} {TARGET} --verbose -o shop.relsep"));
    let snapshot = std::fs::read(dir.path("shop.relsep")).unwrap();
    assert!(!(run.err + &String::from_utf8_lossy(&snapshot)).contains(PASSWORD));
    mentions(
        &dir.ok("inspect shop.relsep").out,
        &["declared in the database"],
    );

    let wrong = dir.run(&format!("inspect {}", url.replace(PASSWORD, "swordfish")));
    assert!(
        !wrong
            .refused(&["password authentication failed"])
            .err
            .contains("swordfish")
    );

    server.sql(
        "CREATE SCHEMA types; CREATE TABLE types.thing (thing_id uuid PRIMARY KEY, flag boolean,
            small smallint, large bigint, single real, double float8, price numeric(9, 2),
            wide numeric(30, 10), day date, milli timestamp, micro timestamptz, nano timestamp,
            colour char(9), \"size.width\" integer, label text)",
    );
    server.copy(
        "types.thing",
        &std::fs::read_to_string(kept("types/csv/thing.csv")).unwrap(),
    );
    dir.fetch("types/csv");
    assert_eq!(
        dir.values(&format!("{url}?options=-csearch_path%3Dtypes")),
        dir.values("types/csv")
    );
}

/// A port that leads to the server, and calls `midway` once the server has sent `bytes`.
/// The connection goes on if that gives true.
fn relay(
    server: &Server,
    bytes: u64,
    midway: impl FnOnce() -> bool + Send,
    run: impl FnOnce(String),
) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    let url = server
        .url()
        .replace(&format!(":{}/", server.port), &format!(":{port}/"));
    thread::scope(|scope| {
        scope.spawn(|| {
            let (client, far) = (
                listener.accept().unwrap().0,
                TcpStream::connect(("127.0.0.1", server.port)).unwrap(),
            );
            thread::scope(|scope| {
                scope.spawn(|| io::copy(&mut &client, &mut &far));
                io::copy(&mut (&far).take(bytes), &mut &client).unwrap();
                if midway() {
                    let _ = io::copy(&mut &far, &mut &client);
                }
                let _ = client.shutdown(Shutdown::Both);
            });
        });
        run(url);
    });
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_run_sees_one_moment_or_fails_cleanly() {
    let (dir, server) = (Scratch::with_shop(), Server::start());
    server.load_shop(&dir);
    let model = dir.model(&format!("shop {TARGET}"));
    relay(
        &server,
        15_000,
        || false,
        |url| {
            let run = dir.run(&format!("fit {url} {TARGET} -o model.json"));
            assert!(
                !run.refused(&["table sale", "connection was lost"])
                    .err
                    .contains(PASSWORD)
            );
        },
    );
    assert_eq!(dir.read("model.json"), model);

    // The sales go while the customers are still being read.
    let delete = || {
        server.sql("DELETE FROM sale");
        true
    };
    relay(&server, 3000, delete, |url| {
        assert_eq!(dir.model(&format!("{url} {TARGET}")), model)
    });
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_server_cuts_out_the_sample_that_sqlite_does() {
    let (dir, server) = (Scratch::new(), Server::start());
    server.sql(LARGE);
    rusqlite::Connection::open(dir.path("large.db"))
        .unwrap()
        .execute_batch(LARGE)
        .unwrap();
    assert_eq!(
        check_cut(&dir, &server.url()),
        dir.model(&format!("large.db {TARGET} --sample 300"))
    );

    let url = server.url();
    let options = "--sample 300 --dialect postgres --save-schema cut.toml";
    server.sql(&dir.ok(&format!("sample {url} {TARGET} {options}")).out);
    assert_eq!(
        dir.joins(&format!(
            "{url}?options=-csearch_path%3Dsample --schema cut.toml"
        )),
        dir.joins("cut.relsep")
    );
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_sample_loses_no_entity_to_the_spelling_of_its_key() {
    let (dir, server) = (Scratch::new(), Server::start());
    for (kind, key, foreign) in [
        ("text", "' c' || i || chr(160)", "' c' || i || chr(160)"),
        ("char(12)", "i || '.00'", "i || '.00'"),
        ("inet", "'10.0.0.0'::inet + i", "'10.0.0.0'::inet + i"),
    ] {
        server.sql("DROP TABLE IF EXISTS sale, customer");
        check_untidy_keys(&dir, &server.url(), [kind, key, foreign], |sql| {
            server.sql(sql)
        });
    }
}
