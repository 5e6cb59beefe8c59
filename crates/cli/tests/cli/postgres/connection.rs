//! Connecting as libpq does.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;

use super::server::{PASSWORD, Server};
use crate::support::{Run, Scratch};

const ONLY_TLS: &str = "hostssl all all 127.0.0.1/32 scram-sha-256\n";

fn server_with_a_table() -> Server {
    let server = Server::start();
    server.sql("CREATE TABLE t AS SELECT 1 AS n");
    server
}

/// Runs `inspect` in the server's folder, with `variables` such as `A=1 B=2`.
fn inspect(server: &Server, url: &str, variables: &str) -> Run {
    let mut command = server.home.command(&format!("inspect {url}"));
    command
        .env("PGHOST", "127.0.0.1")
        .env("PGPORT", server.port.to_string());
    command.envs(variables.split(' ').filter_map(|it| it.split_once('=')));
    command.output().unwrap().into()
}

#[track_caller]
fn connects(run: Run) {
    assert_eq!(run.code, Some(0), "{}", run.err);
}

fn set_mode(dir: &Scratch, name: &str, mode: u32) {
    fs::set_permissions(dir.path(name), fs::Permissions::from_mode(mode)).unwrap();
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_environment_and_the_password_file_fill_in_the_url() {
    let server = server_with_a_table();
    let (home, port) = (&server.home, server.port);
    let who = "PGUSER=me PGDATABASE=postgres";
    let all = format!("{who} PGPASSWORD={PASSWORD}");
    connects(inspect(&server, "postgresql://", &all));
    connects(inspect(
        &server,
        &server.url(),
        "PGUSER=you PGPASSWORD=no PGDATABASE=none",
    ));
    let socket = format!("{all} PGHOST={}", home.path("").display());
    connects(inspect(&server, "postgresql://", &socket));
    inspect(&server, "postgresql://?sslmode=require", &socket).refused(&["TLS", "socket"]);

    home.write(
        ".pgpass",
        format!("*:1:*:*:no\n127.0.0.1:{port}:postgres:me:{PASSWORD}\n"),
    );
    set_mode(home, ".pgpass", 0o644);
    inspect(&server, "postgresql://", who).refused(&[".pgpass", "chmod"]);
    set_mode(home, ".pgpass", 0o600);
    connects(inspect(&server, "postgresql://", who));

    // A server that takes the connection and says nothing gives way to the next.
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let first = silent.local_addr().unwrap();
    let url = format!("postgresql://{first},127.0.0.1:{port}?connect_timeout=3");
    connects(inspect(&server, &url, who));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn no_request_for_tls_ends_in_plain_text() {
    let server = server_with_a_table();
    server.call(
        "openssl",
        "req -x509 -nodes -subj /CN=ca -keyout ca.key -out ca.crt",
    );
    for (query, variables, word) in [
        ("sslmode=require", "", "TLS"),
        ("sslmode=verify-ca&sslrootcert=ca.crt", "", "TLS"),
        ("ssl=true", "", "TLS"),
        ("requiressl=1", "", "TLS"),
        ("sslrootcert=system", "SSL_CERT_FILE=ca.crt", "TLS"),
        ("sslrootcert=ca.crt", "", "TLS"),
        ("sslcert=ca.crt&sslkey=ca.key", "", "TLS"),
        ("channel_binding=require", "", "TLS"),
        ("", "PGSSLMODE=require", "TLS"),
        ("", "PGREQUIRESSL=1", "TLS"),
        ("", "PGSSLROOTCERT=system SSL_CERT_FILE=ca.crt", "TLS"),
        ("sslmod=require", "", "sslmod"),
        ("keepalives=often", "", "keepalives"),
    ] {
        inspect(&server, &format!("{}?{query}", server.url()), variables).refused(&[word]);
    }
}

/// Makes `NAME.key`, and `NAME.crt` for `common` from the authority `ca`, as the manual says.
/// It has version 1 unless there are `extensions`.
fn issue(server: &Server, name: &str, common: &str, extensions: &str) {
    let request = format!("req -new -nodes -subj /CN={common} -keyout {name}.key -out {name}.csr");
    server.call("openssl", &request);
    let mut sign = format!("x509 -req -in {name}.csr -CA ca.crt -CAkey ca.key -out {name}.crt");
    if !extensions.is_empty() {
        server.home.write("extensions", extensions);
        sign += " -extfile extensions";
    }
    server.call("openssl", &sign);
}

fn self_sign(server: &Server, name: &str, common: &str) {
    let files = format!("-keyout {name}.key -out {name}.crt");
    server.call(
        "openssl",
        &format!("req -new -x509 -nodes -subj /CN={common} {files}"),
    );
}

fn serve(server: &Server, name: &str, rules: &str) {
    let files = format!("ssl_cert_file = '../{name}.crt'\nssl_key_file = '../{name}.key'");
    server.restart(
        &format!("ssl = on\nssl_ca_file = '../ca.crt'\n{files}\n"),
        rules,
    );
}

#[test]
#[ignore = "needs PostgreSQL and openssl"]
fn tls_is_as_strict_as_the_url_asks() {
    let server = server_with_a_table();
    let at = |host: &str, query: &str| {
        let url = server.url().replace("127.0.0.1", host);
        inspect(
            &server,
            &format!("{url}?hostaddr=127.0.0.1&{query}"),
            "SSL_CERT_FILE=ca.crt",
        )
    };
    // The impostor has the authority's name, and another key.
    self_sign(&server, "ca", "ca");
    self_sign(&server, "impostor", "ca");
    self_sign(&server, "own", "localhost");
    issue(&server, "old", "localhost", "");
    issue(&server, "common", "localhost", "basicConstraints=CA:FALSE");
    issue(
        &server,
        "modern",
        "db.invalid",
        "subjectAltName=DNS:localhost",
    );
    for (name, root) in [
        ("own", "own"),
        ("old", "ca"),
        ("common", "ca"),
        ("modern", "ca"),
    ] {
        serve(&server, name, ONLY_TLS);
        let (right, wrong) = (
            format!("sslrootcert={root}.crt"),
            "sslrootcert=impostor.crt",
        );
        for query in [
            "",
            "sslmode=allow",
            "ssl=true&ssl_max_protocol_version=TLSv1.2",
        ] {
            connects(at("localhost", query));
        }
        connects(at("", "channel_binding=require"));
        connects(at("localhost", &format!("sslmode=verify-full&{right}")));
        connects(at("db.invalid", &format!("sslmode=verify-ca&{right}")));
        for host in ["db.invalid", "127.0.0.1"] {
            at(host, &format!("sslmode=verify-full&{right}")).refused(&["not valid for"]);
        }
        for mode in ["prefer", "require", "verify-ca", "verify-full"] {
            at("localhost", &format!("sslmode={mode}&{wrong}")).refused(&["certificate"]);
        }
    }
    connects(at("localhost", "sslrootcert=system"));
    at("db.invalid", "sslrootcert=system").refused(&["not valid for"]);
    at("localhost", "sslmode=verify-full&sslrootcert=missing.crt").refused(&["missing.crt"]);
    at("localhost", "sslmode=disable").refused(&["no encryption"]);

    // Only `prefer` gives way to a server that wants no TLS, and not after a failed check.
    serve(&server, "modern", &ONLY_TLS.replace("hostssl", "hostnossl"));
    connects(at("localhost", ""));
    at("localhost", "sslmode=require").refused(&["pg_hba.conf"]);
    let impostor = server.home.read("impostor.crt");
    server.home.write(".postgresql/root.crt", impostor);
    at("localhost", "").refused(&["certificate"]);
}

#[test]
#[ignore = "needs PostgreSQL and openssl"]
fn an_expired_or_revoked_certificate_is_refused() {
    let server = server_with_a_table();
    let with = |query: &str| {
        inspect(
            &server,
            &format!("{}?sslrootcert=ca.crt&{query}", server.url()),
            "",
        )
    };
    self_sign(&server, "ca", "ca");
    issue(&server, "old", "localhost", "");
    server.call(
        "openssl",
        "x509 -req -in old.csr -CA ca.crt -CAkey ca.key -days -1 -out old.crt",
    );
    serve(&server, "old", ONLY_TLS);
    with("").refused(&["certificate"]);

    issue(
        &server,
        "modern",
        "localhost",
        "subjectAltName=DNS:localhost",
    );
    serve(&server, "modern", ONLY_TLS);
    let authority = "[ca]\ndefault_ca=it\n[it]\ndatabase=index\ncrlnumber=number\ndefault_md=sha256\n\
        default_crl_days=2\ncrl_extensions=more\n[more]\nauthorityKeyIdentifier=keyid";
    for (name, text) in [("ca.cnf", authority), ("index", ""), ("number", "01\n")] {
        server.home.write(name, text);
    }
    let ca = "ca -config ca.cnf -cert ca.crt -keyfile ca.key";
    for step in [
        "-gencrl -out none.crl",
        "-revoke modern.crt",
        "-gencrl -out one.crl",
    ] {
        server.call("openssl", &format!("{ca} {step}"));
    }
    connects(with("sslcrl=none.crl"));
    with("sslcrl=one.crl").refused(&["Revoked"]);
}

#[test]
#[ignore = "needs PostgreSQL and openssl"]
fn a_client_certificate_stands_for_a_password() {
    let server = server_with_a_table();
    let with = |query: &str| inspect(&server, &format!("postgresql://me@/postgres?{query}"), "");
    self_sign(&server, "ca", "ca");
    issue(&server, "me", "me", "");
    serve(&server, "ca", "hostssl all all 127.0.0.1/32 cert\n");
    with("").refused(&["client certificate"]);
    connects(with("sslcert=me.crt&sslkey=me.key"));
    with("sslcert=ca.crt&sslkey=me.key").refused(&["not the key"]);
    for ending in ["crt", "key"] {
        let text = server.home.read(&format!("me.{ending}"));
        server
            .home
            .write(&format!(".postgresql/postgresql.{ending}"), text);
    }
    set_mode(&server.home, ".postgresql/postgresql.key", 0o644);
    with("").refused(&["postgresql.key", "chmod"]);
    set_mode(&server.home, ".postgresql/postgresql.key", 0o600);
    connects(with(""));
}
