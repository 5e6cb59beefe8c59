//! From a URL to a connection, by the steps that libpq takes.

use std::error::Error as StdError;
use std::hash::{BuildHasher, RandomState};
use std::net::IpAddr;
use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;
use std::{fs, io, thread};

use postgres::config::SslMode;
use postgres::error::SqlState;
use postgres::{Client, Config};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::settings::{Mode, Settings};
use super::{secrets, tls};
use crate::error::{Error, Result};

/// libpq waits for ever by default. With these, a silent network is noticed within two minutes.
const DEFAULTS: &str = "keepalives_idle=20 keepalives_interval=20 keepalives_retries=3";
const PATIENCE: Duration = Duration::from_secs(20);
/// Where builds of PostgreSQL keep their socket.
const SOCKETS: [&str; 2] = ["/var/run/postgresql", "/tmp"];

/// One of the servers to try.
struct Server {
    /// A name, an address, or the folder of a socket.
    host: String,
    address: Option<IpAddr>,
    port: u16,
}

/// Why a server gave no connection.
enum Failure {
    /// The next one may do.
    Absent(String),
    Refused(String),
}

/// The connection, and a name for it that has no password.
pub(super) fn connect(url: &str) -> Result<(Client, String)> {
    let unusable = |cause| Error::at("the PostgreSQL connection", cause);
    let settings = Settings::new(url, |name| std::env::var(name).ok()).map_err(unusable)?;
    let config = config(&settings).map_err(unusable)?;
    let mut failures = Vec::new();
    for server in servers(&settings).map_err(unusable)? {
        let [user, database] = names(&config);
        let place = format!("postgresql://{user}@{}/{database}", server.name());
        let (cause, is_final) = match server.connect(config.clone(), &settings) {
            Ok(client) => return Ok((client, place)),
            Err(Failure::Absent(cause)) => (cause, false),
            Err(Failure::Refused(cause)) => (cause, true),
        };
        failures.push(format!("{place}: {cause}"));
        if is_final {
            break;
        }
    }
    Err(Error::new(failures.join("\n")))
}

/// All that is the same for every server.
fn config(settings: &Settings) -> Result<Config, String> {
    let text = format!("{DEFAULTS} {}", settings.for_driver());
    let mut config: Config = text.parse().map_err(|error| causes(&error))?;
    let user = match settings.get("user") {
        Some(user) => user.into(),
        None => whoami::username().map_err(|_| "name the user in the URL, or in PGUSER")?,
    };
    config.dbname(settings.get("dbname").unwrap_or(&user));
    config.user(&user);
    let names = ["application_name", "fallback_application_name"];
    let name = names.iter().find_map(|name| settings.get(name));
    config.application_name(name.unwrap_or("relsep"));
    match settings.get("connect_timeout").map(str::parse::<i32>) {
        None => config.connect_timeout(PATIENCE),
        Some(Ok(..=0)) => &mut config,
        Some(Ok(seconds)) => config.connect_timeout(Duration::from_secs(seconds as u64)),
        Some(Err(_)) => return Err("connect_timeout must be a whole number of seconds".into()),
    };
    Ok(config)
}

/// The user and the database.
fn names(config: &Config) -> [&str; 2] {
    [config.get_user(), config.get_dbname()].map(Option::unwrap_or_default)
}

fn servers(settings: &Settings) -> Result<Vec<Server>, String> {
    let list = |name| Vec::from_iter(settings.get(name).into_iter().flat_map(|it| it.split(',')));
    let (hosts, addresses, ports) = (list("host"), list("hostaddr"), list("port"));
    let count = hosts.len().max(addresses.len()).max(1);
    let fits = |list: &[&str]| list.is_empty() || list.len() == count;
    if !fits(&hosts) || !fits(&addresses) || !(fits(&ports) || ports.len() == 1) {
        return Err("host, hostaddr and port must list the same number of servers".into());
    }
    let server = |at: usize| {
        let [host, address, port] = [
            hosts.get(at),
            addresses.get(at),
            ports.get(at).or(ports.first()),
        ]
        .map(|item| item.map(|it| it.trim()).filter(|it| !it.is_empty()));
        let port = port.map_or(Ok(5432), str::parse);
        let port: u16 = port.map_err(|_| "the port must be a number up to 65535")?;
        if host.is_none() && address.is_some() && settings.mode(false)? == Mode::VerifyFull {
            return Err("sslmode=verify-full needs a host to check, beside hostaddr".into());
        }
        let has_socket = |folder: &&str| Path::new(&format!("{folder}/.s.PGSQL.{port}")).exists();
        let usual = || match cfg!(unix) {
            true => SOCKETS.into_iter().find(has_socket).unwrap_or(SOCKETS[0]),
            false => "localhost",
        };
        let host = host.or(address).unwrap_or_else(usual).into();
        let address = address.map(str::parse).transpose();
        let address = address.map_err(|_| "hostaddr must be an IP address")?;
        Ok(Server {
            host,
            address,
            port,
        })
    };
    let mut servers = (0..count).map(server).collect::<Result<Vec<_>, String>>()?;
    if settings.get("load_balance_hosts") == Some("random") {
        let random = RandomState::new();
        servers.sort_by_cached_key(|server| random.hash_one(server.name()));
    }
    Ok(servers)
}

impl Server {
    fn name(&self) -> String {
        match self.host.contains(':') {
            true => format!("[{}]:{}", self.host, self.port),
            false => format!("{}:{}", self.host.replace('/', "%2F"), self.port),
        }
    }

    fn connect(&self, mut config: Config, settings: &Settings) -> Result<Client, Failure> {
        config.host(&self.host).port(self.port);
        if let Some(address) = self.address {
            config.hostaddr(address);
        }
        let password = self.password(&config, settings);
        if let Ok(Some(password)) = &password {
            config.password(password);
        }
        let is_socket = self.address.is_none() && self.host.starts_with('/');
        let mode = match settings.mode(is_socket).map_err(Failure::Refused)? {
            Mode::Require | Mode::VerifyCa | Mode::VerifyFull if is_socket => {
                let cause = "TLS is asked for, and a socket has none; name a host, or set \
                             sslmode=disable";
                return Err(Failure::Absent(cause.into()));
            }
            _ if is_socket => Mode::Disable,
            mode => mode,
        };
        let (tls, verifies) = tls::config(settings, mode).map_err(Failure::Refused)?;
        let ways: &[SslMode] = match mode {
            Mode::Disable => &[SslMode::Disable],
            Mode::Allow => &[SslMode::Disable, SslMode::Prefer],
            Mode::Prefer => &[SslMode::Prefer, SslMode::Disable],
            _ => &[SslMode::Require],
        };
        let mut refusals = Vec::new();
        for &way in ways {
            config.ssl_mode(way);
            let error = match attempt(config.clone(), MakeRustlsConnect::new(tls.clone()))? {
                Ok(client) => return Ok(client),
                Err(error) => error,
            };
            refusals.push(causes(&error));
            let cause = error.source().and_then(|it| it.downcast_ref::<io::Error>());
            let is_tls =
                cause.is_some_and(|it| it.get_ref().is_some_and(|it| it.is::<rustls::Error>()));
            let is_starting = error.code() == Some(&SqlState::CANNOT_CONNECT_NOW);
            if is_starting || (cause.is_some() && !is_tls) {
                return Err(Failure::Absent(refusals.join("; ")));
            }
            // `pg_hba.conf` may admit the other way. A certificate that failed its check is final.
            let is_rule = error.code() == Some(&SqlState::INVALID_AUTHORIZATION_SPECIFICATION);
            if !(is_rule || (is_tls && !verifies)) {
                break;
            }
        }
        refusals.dedup();
        refusals.extend(password.err());
        Err(Failure::Refused(refusals.join("; ")))
    }

    /// The error is only of use if the server turns out to need a password.
    fn password(&self, config: &Config, settings: &Settings) -> Result<Option<String>, String> {
        let (None, Some(path)) = (
            settings.get("password"),
            settings.file("passfile", ".pgpass"),
        ) else {
            return Ok(settings.get("password").map(String::from));
        };
        let ignored = |cause: &str| format!("the password file {} {cause}", path.display());
        if !secrets::is_private(&path, false) {
            return Err(ignored("is ignored, as others can read it; use chmod 0600"));
        }
        let bytes = fs::read(&path).map_err(|error| ignored(&format!("is unread: {error}")))?;
        let host = match SOCKETS.contains(&&*self.host) {
            true => "localhost",
            false => &self.host,
        };
        let ([user, database], port) = (names(config), self.port.to_string());
        let text = String::from_utf8_lossy(&bytes);
        Ok(secrets::password(&text, [host, &port, database, user]))
    }
}

/// The driver's own time limit ends once the socket is open, and a server may still not answer.
fn attempt(
    config: Config,
    tls: MakeRustlsConnect,
) -> Result<Result<Client, postgres::Error>, Failure> {
    let limit = config.get_connect_timeout().copied();
    let (sender, receiver) = mpsc::channel();
    let started = thread::Builder::new().spawn(move || _ = sender.send(config.connect(tls)));
    started.map_err(|error| Failure::Refused(error.to_string()))?;
    let answer = receiver.recv_timeout(limit.unwrap_or(Duration::MAX));
    answer.map_err(|_| Failure::Absent("the server did not answer within connect_timeout".into()))
}

/// The error and all that led to it.
pub(super) fn causes(error: &postgres::Error) -> String {
    if let Some(refusal) = error.as_db_error() {
        return refusal.message().into();
    }
    let chain = std::iter::successors(Some(error as &dyn StdError), |&error| error.source());
    Vec::from_iter(chain.map(ToString::to_string)).join(": ")
}
