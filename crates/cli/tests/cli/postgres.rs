//! PostgreSQL. Each test starts a server of its own, on loopback in a scratch folder.
//! Run them with `cargo test -p relsep-cli postgres -- --ignored`.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::thread;

use crate::sample::{LARGE, check_cut};
use crate::support::{SHOP, Scratch, TARGET, kept, mentions};

const PASSWORD: &str = "hunter2";
/// The server refuses to run as root, so root starts it as this user.
const NOBODY: u32 = 65534;

struct Server {
    home: Scratch,
    port: u16,
    is_root: bool,
}

/// Debian keeps the server's programs off the path.
fn program(name: &str) -> PathBuf {
    let versions = std::fs::read_dir("/usr/lib/postgresql")
        .into_iter()
        .flatten()
        .flatten();
    let paths = versions.map(|version| version.path().join("bin").join(name));
    paths
        .filter(|path| path.exists())
        .max()
        .unwrap_or(name.into())
}

impl Server {
    /// With `tls`, it has a certificate for `localhost` from the authority in `ca.crt`.
    fn start(tls: bool) -> Self {
        let home = Scratch::new();
        let is_root = home.path("").metadata().unwrap().uid() == 0;
        if is_root {
            chown(home.path(""), Some(NOBODY), None).unwrap();
        }
        let port = TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap()
            .port();
        let server = Self {
            home,
            port,
            is_root,
        };
        server.home.write("password", PASSWORD);
        server.call(
            "initdb",
            "-D data -U me --pwfile password -A scram-sha-256 -E UTF8 --no-locale -N",
        );
        let mut settings = format!(
            "listen_addresses = '127.0.0.1'\nport = {port}\nunix_socket_directories = ''\nfsync = off\ntimezone = 'Asia/Tokyo'\ndatestyle = 'German'\n"
        );
        if tls {
            let new = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1";
            for name in ["ca", "other"] {
                server.call(
                    "openssl",
                    &format!("{new} -subj /CN={name} -keyout {name}.key -out {name}.crt"),
                );
            }
            server.call("openssl", &format!(
                "{new} -subj /CN=localhost -CA ca.crt -CAkey ca.key -addext subjectAltName=DNS:localhost \
                 -addext basicConstraints=CA:FALSE -keyout data/server.key -out data/server.crt"
            ));
            settings += "ssl = on\n";
            server.home.write(
                "data/pg_hba.conf",
                "hostssl all all 127.0.0.1/32 scram-sha-256\n",
            );
        }
        server.home.write("data/postgresql.conf", settings);
        server.call("pg_ctl", "-D data -l log -w start");
        server
    }

    fn command(&self, name: &str, args: &str) -> Command {
        let mut command = Command::new(program(name));
        command
            .args(args.split_whitespace())
            .env("HOME", self.home.path(""))
            .current_dir(self.home.path(""));
        if self.is_root {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    }

    fn call(&self, name: &str, args: &str) {
        let output = self.command(name, args).output().unwrap();
        assert!(output.status.success(), "{name}: {output:?}");
    }

    fn url(&self) -> String {
        format!(
            "postgresql://me:{PASSWORD}@127.0.0.1:{}/postgres",
            self.port
        )
    }

    fn sql(&self, script: &str) {
        let mut psql = self.command("psql", &format!("-qX -v ON_ERROR_STOP=1 {}", self.url()));
        let mut psql = psql
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        psql.stdin
            .take()
            .unwrap()
            .write_all(script.as_bytes())
            .unwrap();
        assert!(psql.wait().unwrap().success());
    }

    fn copy(&self, table: &str, csv: &str) {
        self.sql(&format!(
            "SET timezone = 'UTC'; COPY {table} FROM STDIN CSV HEADER;\n{csv}\\.\n"
        ));
    }

    fn load_shop(&self, dir: &Scratch) {
        self.sql(SHOP);
        for table in ["customer", "sale"] {
            self.copy(table, &dir.read(&format!("shop/{table}.csv")));
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.command("pg_ctl", "-D data -m immediate stop").output();
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_model_is_that_of_the_csv_files() {
    let (dir, server) = (Scratch::with_shop(), Server::start(false));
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
    let mut bare = dir.command(&format!(
        "inspect {}",
        url.replace(&format!(":{PASSWORD}"), "")
    ));
    assert!(
        bare.env("PGPASSWORD", PASSWORD)
            .output()
            .unwrap()
            .status
            .success()
    );
    dir.run(&format!("inspect {url}?sslmode=require"))
        .refused(&["TLS"]);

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

#[test]
#[ignore = "needs PostgreSQL and openssl"]
fn tls_is_as_strict_as_the_url_asks() {
    let (dir, server) = (Scratch::with_shop(), Server::start(true));
    server.load_shop(&dir);
    let inspect = |host: &str, mode: &str, root: &str| {
        let (url, root) = (
            server.url().replace("127.0.0.1", host),
            server.home.path(root),
        );
        dir.run(&format!(
            "inspect {url}?hostaddr=127.0.0.1&sslmode={mode}&sslrootcert={}",
            root.display()
        ))
    };
    dir.ok(&format!("inspect {}", server.url()));
    dir.ok(&format!("inspect {}?sslmode=require", server.url()));
    assert_eq!(inspect("localhost", "verify-full", "ca.crt").code, Some(0));
    assert_eq!(inspect("127.0.0.1", "verify-ca", "ca.crt").code, Some(0));
    inspect("127.0.0.1", "verify-full", "ca.crt").refused(&["certificate"]);
    inspect("localhost", "verify-ca", "other.crt").refused(&["certificate"]);
    inspect("localhost", "verify-full", "missing.crt").refused(&["missing.crt"]);
    inspect("localhost", "disable", "ca.crt").refused(&["no encryption"]);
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
    let (dir, server) = (Scratch::with_shop(), Server::start(false));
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
    let (dir, server) = (Scratch::new(), Server::start(false));
    server.sql(LARGE);
    rusqlite::Connection::open(dir.path("large.db"))
        .unwrap()
        .execute_batch(LARGE)
        .unwrap();
    assert_eq!(
        check_cut(&dir, &server.url()),
        dir.model(&format!("large.db {TARGET} --sample 300"))
    );
}
