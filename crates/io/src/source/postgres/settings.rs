//! libpq's connection parameters: from the URL, or else the environment.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::url;
use crate::error::{listed, quoted};

/// What is done with a parameter.
#[derive(Clone, Copy)]
enum Use {
    /// The driver takes it, under this name.
    Driver(&'static str),
    Own,
    OneOf(&'static [&'static str]),
    /// To ignore it would reach another server, or check less, than the user means.
    Unsupported,
}

use Use::{Driver, OneOf, Own, Unsupported};

/// The names of [`Mode`], in its order.
const MODES: &[&str] = &[
    "disable",
    "allow",
    "prefer",
    "require",
    "verify-ca",
    "verify-full",
];
const VERSIONS: &[&str] = &["TLSv1", "TLSv1.1", "TLSv1.2", "TLSv1.3"];

/// Each parameter, with its environment variable.
#[rustfmt::skip]
const PARAMETERS: &[(&str, &str, Use)] = &[
    ("host", "PGHOST", Own),
    ("hostaddr", "PGHOSTADDR", Own),
    ("port", "PGPORT", Own),
    ("dbname", "PGDATABASE", Own),
    ("user", "PGUSER", Own),
    ("password", "PGPASSWORD", Own),
    ("passfile", "PGPASSFILE", Own),
    ("options", "PGOPTIONS", Driver("options")),
    ("application_name", "PGAPPNAME", Own),
    ("fallback_application_name", "", Own),
    ("connect_timeout", "PGCONNECT_TIMEOUT", Own),
    ("keepalives", "", Driver("keepalives")),
    ("keepalives_idle", "", Driver("keepalives_idle")),
    ("keepalives_interval", "", Driver("keepalives_interval")),
    ("keepalives_count", "", Driver("keepalives_retries")),
    ("tcp_user_timeout", "", Driver("tcp_user_timeout")),
    ("target_session_attrs", "PGTARGETSESSIONATTRS", Driver("target_session_attrs")),
    ("load_balance_hosts", "PGLOADBALANCEHOSTS", OneOf(&["disable", "random"])),
    ("channel_binding", "PGCHANNELBINDING", Driver("channel_binding")),
    ("sslnegotiation", "PGSSLNEGOTIATION", Driver("sslnegotiation")),
    ("sslmode", "PGSSLMODE", OneOf(MODES)),
    ("ssl", "", OneOf(&["true"])),
    ("requiressl", "PGREQUIRESSL", OneOf(&["0", "1"])),
    ("sslrootcert", "PGSSLROOTCERT", Own),
    ("sslcrl", "PGSSLCRL", Own),
    ("sslcert", "PGSSLCERT", Own),
    ("sslkey", "PGSSLKEY", Own),
    ("sslcertmode", "PGSSLCERTMODE", OneOf(&["disable", "allow"])),
    ("sslsni", "PGSSLSNI", OneOf(&["0", "1"])),
    ("ssl_min_protocol_version", "PGSSLMINPROTOCOLVERSION", OneOf(VERSIONS)),
    ("ssl_max_protocol_version", "PGSSLMAXPROTOCOLVERSION", OneOf(&["TLSv1.2", "TLSv1.3"])),
    // These three change nothing that is read.
    ("sslcompression", "", OneOf(&["0", "1"])),
    ("client_encoding", "", Own),
    ("gssencmode", "PGGSSENCMODE", OneOf(&["disable", "prefer"])),
    ("service", "PGSERVICE", Unsupported),
    ("require_auth", "PGREQUIREAUTH", Unsupported),
    ("requirepeer", "PGREQUIREPEER", Unsupported),
    ("sslcrldir", "PGSSLCRLDIR", Unsupported),
];

/// `sslmode`, from the weakest up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Mode {
    Disable,
    Allow,
    Prefer,
    Require,
    VerifyCa,
    VerifyFull,
}

/// The parameters that are set. One that is empty is not.
pub(super) struct Settings {
    values: BTreeMap<&'static str, String>,
    /// Where libpq's files are by default.
    home: Option<PathBuf>,
}

impl Settings {
    pub(super) fn new(url: &str, env: impl Fn(&str) -> Option<String>) -> Result<Self, String> {
        let given = url::parameters(url)?;
        let is_known = |name: &str| PARAMETERS.iter().any(|known| known.0 == name);
        if let Some((name, _)) = given.iter().find(|(name, _)| !is_known(name)) {
            return Err(format!(
                "the parameter {} is mistyped or not supported",
                quoted(name)
            ));
        }
        let mut values = BTreeMap::new();
        for &(name, variable, usage) in PARAMETERS {
            let mut own = given.iter().filter(|it| it.0 == name && !it.1.is_empty());
            let (origin, value) = match own.next_back() {
                Some((_, value)) => (name, value.clone()),
                // A mode suppresses the older variable.
                None if name == "requiressl" && values.contains_key("sslmode") => continue,
                None if variable.is_empty() => continue,
                None => (variable, env(variable).unwrap_or_default()),
            };
            match usage {
                _ if value.is_empty() => {}
                Unsupported => return Err(format!("{origin} is not supported; leave it out")),
                OneOf(allowed) if !allowed.contains(&&*value) => {
                    return Err(format!("{origin} must be one of: {}", listed(allowed)));
                }
                _ => _ = values.insert(name, value),
            }
        }
        let home = match cfg!(windows) {
            true => env("APPDATA").map(PathBuf::from),
            false => std::env::home_dir(),
        };
        Ok(Self { values, home })
    }

    pub(super) fn get(&self, name: &str) -> Option<&str> {
        self.values.get(name).map(String::as_str)
    }

    /// The file that the parameter names, or else the usual one if it exists.
    pub(super) fn file(&self, name: &str, usual: &str) -> Option<PathBuf> {
        let usual = || {
            let path = self.home.as_ref()?.join(match (cfg!(windows), usual) {
                (true, ".pgpass") => "postgresql/pgpass.conf",
                (true, _) => &usual[1..],
                (false, _) => usual,
            });
            path.exists().then_some(path)
        };
        self.get(name).map(PathBuf::from).or_else(usual)
    }

    /// The parameters that the driver reads itself, as a connection string.
    pub(super) fn for_driver(&self) -> String {
        let pair = |&(name, _, usage): &(&str, &str, Use)| {
            let Driver(known_as) = usage else { return None };
            let value = self.get(name)?.replace('\\', r"\\").replace('\'', r"\'");
            Some(format!("{known_as}='{value}' "))
        };
        PARAMETERS.iter().filter_map(pair).collect()
    }

    /// The mode that all the settings together ask for, over a socket or else the network.
    pub(super) fn mode(&self, is_socket: bool) -> Result<Mode, String> {
        use Mode::{Allow, Disable, Prefer, Require, VerifyCa, VerifyFull};
        let modes = [Disable, Allow, Prefer, Require, VerifyCa, VerifyFull];
        let stated = MODES.iter().position(|&it| self.get("sslmode") == Some(it));
        let stated = stated.map(|at| modes[at]);
        for (name, value, least) in [
            ("sslrootcert", "system", VerifyFull),
            ("ssl", "true", Require),
            ("requiressl", "1", Require),
            ("sslnegotiation", "direct", Require),
            ("channel_binding", "require", Require),
        ] {
            if self.get(name) == Some(value) {
                return match stated {
                    // `prefer` is libpq's default, which is often spelt out.
                    None | Some(Prefer) if least == Require => Ok(least),
                    Some(stated) if stated < least => Err(format!(
                        "{name}={value} needs sslmode={}, and a weaker one is set",
                        MODES[least as usize]
                    )),
                    _ => Ok(stated.unwrap_or(least)),
                };
            }
        }
        // Whoever names a certificate expects it to be used.
        let files = ["sslrootcert", "sslcrl", "sslcert", "sslkey"];
        let names_file = !is_socket && files.iter().any(|name| self.get(name).is_some());
        Ok(stated.unwrap_or(if names_file { Require } else { Prefer }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mode(query: &str, variables: &str) -> Result<Mode, String> {
        let env = |name: &str| {
            let mut pairs = variables.split(' ').filter_map(|it| it.split_once('='));
            pairs.find(|it| it.0 == name).map(|it| it.1.into())
        };
        Settings::new(&format!("postgresql://h?{query}"), env)?.mode(false)
    }

    #[test]
    fn the_url_comes_before_the_environment() {
        for (query, variables, expected) in [
            ("", "", Mode::Prefer),
            ("", "PGSSLMODE=verify-ca", Mode::VerifyCa),
            ("sslmode=", "PGSSLMODE=require", Mode::Require),
            ("sslmode=disable", "PGSSLMODE=require", Mode::Disable),
            ("", "PGREQUIRESSL=1", Mode::Require),
            ("", "PGREQUIRESSL=1 PGSSLMODE=allow", Mode::Allow),
            ("sslmode=verify-full&ssl=true", "", Mode::VerifyFull),
            ("", "PGSSLROOTCERT=system", Mode::VerifyFull),
            ("sslrootcert=ca.crt", "", Mode::Require),
            ("sslmode=prefer", "PGSSLCERT=me.crt", Mode::Prefer),
        ] {
            assert_eq!(mode(query, variables), Ok(expected), "{query} {variables}");
        }
    }

    #[test]
    fn what_cannot_be_honoured_is_named() {
        for (query, variables, word) in [
            ("sslMode=require", "", "sslMode"),
            ("sslmode=required", "", "verify-full"),
            ("", "PGSSLMODE=on", "PGSSLMODE"),
            ("sslrootcert=system&sslmode=require", "", "verify-full"),
            ("sslrootcert=system", "PGSSLMODE=prefer", "verify-full"),
            ("ssl=true", "PGSSLMODE=disable", "ssl=true"),
            ("gssencmode=require", "", "gssencmode"),
            ("", "PGSERVICE=shop", "PGSERVICE"),
        ] {
            let error = mode(query, variables).unwrap_err();
            assert!(error.contains(word), "{error}");
        }
    }
}
