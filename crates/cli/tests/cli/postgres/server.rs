//! A server on loopback, and on a socket in its own folder.

use std::io::Write;
use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use crate::support::{SHOP, Scratch};

pub(super) const PASSWORD: &str = "hunter2";
/// The server refuses to run as root, so root starts it as this user.
const NOBODY: u32 = 65534;

pub(super) struct Server {
    pub(super) home: Scratch,
    pub(super) port: u16,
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
    pub(super) fn start() -> Self {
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
        let settings = format!(
            "listen_addresses = '127.0.0.1'\nport = {port}\nunix_socket_directories = '{}'\n\
             fsync = off\ntimezone = 'Asia/Tokyo'\ndatestyle = 'German'\ninclude_if_exists 'more.conf'\n",
            server.home.path("").display()
        );
        server.home.write("data/postgresql.conf", settings);
        server.call("pg_ctl", "-D data -l log -w start");
        server
    }

    /// Starts again with further `settings`, and with `rules` for who may connect.
    pub(super) fn restart(&self, settings: &str, rules: &str) {
        self.home.write("data/more.conf", settings);
        self.home.write("data/pg_hba.conf", rules);
        self.call("pg_ctl", "-D data -l log -m fast -w restart");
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

    pub(super) fn call(&self, name: &str, args: &str) {
        let output = self.command(name, args).output().unwrap();
        assert!(output.status.success(), "{name}: {output:?}");
    }

    pub(super) fn url(&self) -> String {
        format!(
            "postgresql://me:{PASSWORD}@127.0.0.1:{}/postgres",
            self.port
        )
    }

    pub(super) fn sql(&self, script: &str) {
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

    pub(super) fn copy(&self, table: &str, csv: &str) {
        self.sql(&format!(
            "SET timezone = 'UTC'; COPY {table} FROM STDIN CSV HEADER;\n{csv}\\.\n"
        ));
    }

    pub(super) fn load_shop(&self, dir: &Scratch) {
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
