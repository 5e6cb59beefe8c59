//! From a URL to a connection. TLS follows `sslmode` and `sslrootcert` as libpq does.

use std::error::Error as StdError;
use std::sync::Arc;
use std::time::Duration;

use postgres::config::{Host, SslMode};
use postgres::{Client, Config};
use rustls::client::WebPkiServerVerifier;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{self, CryptoProvider};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme,
};
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::error::{Error, Result};

const PATIENCE: Duration = Duration::from_secs(20);
/// What a message calls a URL that could not be taken apart, and so may show a password.
const UNPARSED: &str = "the PostgreSQL URL";

/// The connection, and a name for it that has no password.
pub(super) fn connect(url: &str) -> Result<(Client, String)> {
    // Otherwise a piece of the password would be taken for a host or a user, and be shown.
    if let Some((before, after)) = url.split_once('@')
        && (after.contains('@') || before.contains("password="))
    {
        return Err(Error::at(
            UNPARSED,
            "write each @ in a name or password as %40",
        ));
    }
    let (url, mode, root) = without_tls(url);
    let mut config: Config = url.parse().map_err(|e| Error::at(UNPARSED, causes(&e)))?;
    if let (None, Ok(password)) = (config.get_password(), std::env::var("PGPASSWORD")) {
        config.password(password);
    }
    if config.get_connect_timeout().is_none() {
        config.connect_timeout(PATIENCE);
    }
    // A network that goes silent is noticed within a minute or so.
    config
        .keepalives_idle(PATIENCE)
        .keepalives_interval(PATIENCE)
        .keepalives_retries(3);
    config.application_name("relsep");
    let place = place(&config);
    config.ssl_mode(match mode {
        "disable" => SslMode::Disable,
        "allow" | "prefer" => SslMode::Prefer,
        "require" | "verify-ca" | "verify-full" => SslMode::Require,
        _ => {
            let cause = "sslmode must be disable, prefer, require, verify-ca or verify-full";
            return Err(Error::at(place, cause));
        }
    });
    let tls = tls(mode, root.as_deref()).map_err(|error| Error::at(&place, error))?;
    match config.connect(MakeRustlsConnect::new(tls)) {
        Ok(client) => Ok((client, place)),
        Err(error) => Err(Error::at(place, causes(&error))),
    }
}

/// The error and all that led to it.
pub(super) fn causes(error: &postgres::Error) -> String {
    if let Some(refusal) = error.as_db_error() {
        return refusal.message().into();
    }
    let chain = std::iter::successors(Some(error as &dyn StdError), |&error| error.source());
    chain
        .map(ToString::to_string)
        .collect::<Vec<_>>()
        .join(": ")
}

/// Takes out the two parameters that the driver does not know in full.
fn without_tls(url: &str) -> (String, &str, Option<String>) {
    let after_user = url.find('@').unwrap_or(0);
    let query = url[after_user..]
        .find('?')
        .map_or(url.len(), |at| after_user + at);
    let (mut mode, mut root, mut kept) = ("prefer", None, Vec::new());
    for parameter in url[query..].trim_start_matches('?').split('&') {
        match parameter.split_once('=') {
            Some(("sslmode", value)) => mode = value,
            Some(("sslrootcert", value)) => {
                root = Some(
                    percent_encoding::percent_decode_str(value)
                        .decode_utf8_lossy()
                        .into(),
                );
            }
            _ => kept.push(parameter),
        }
    }
    (format!("{}?{}", &url[..query], kept.join("&")), mode, root)
}

fn place(config: &Config) -> String {
    let host = match config.get_hosts().first() {
        Some(Host::Tcp(name)) => name,
        _ => "",
    };
    let user = config.get_user().map(|user| format!("{user}@"));
    let port = config.get_ports().first().map(|port| format!(":{port}"));
    let (user, port) = (user.unwrap_or_default(), port.unwrap_or_default());
    let name = config.get_dbname().unwrap_or("");
    format!("postgresql://{user}{host}{port}/{name}")
}

fn tls(mode: &str, root: Option<&str>) -> Result<ClientConfig, Box<dyn StdError>> {
    // The provider that rustls prefers takes minutes to build, and CMake on some platforms.
    #[allow(deprecated)]
    let provider = Arc::new(crypto::ring::default_provider());
    let mut chain = None;
    if mode.starts_with("verify") || (root.is_some() && mode != "disable") {
        let certificates = match root {
            None | Some("system") => rustls_native_certs::load_native_certs().certs,
            Some(path) => CertificateDer::pem_file_iter(path)
                .and_then(Iterator::collect)
                .map_err(|error| format!("cannot read sslrootcert {path}: {error}"))?,
        };
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(certificates);
        let builder = WebPkiServerVerifier::builder_with_provider(roots.into(), provider.clone());
        chain = Some(builder.build()?);
    }
    let verifier = Verifier {
        chain,
        checks_name: mode == "verify-full" || matches!(root, Some("system")),
        provider: provider.clone(),
    };
    let builder =
        ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
    let builder = builder
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier));
    Ok(builder.with_no_client_auth())
}

/// Checks as much of the server's certificate as the mode asks for.
#[derive(Debug)]
struct Verifier {
    chain: Option<Arc<WebPkiServerVerifier>>,
    checks_name: bool,
    provider: Arc<CryptoProvider>,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        own: &CertificateDer<'_>,
        issuers: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let Some(chain) = &self.chain else {
            return Ok(ServerCertVerified::assertion());
        };
        match chain.verify_server_cert(own, issuers, name, ocsp, now) {
            // The name is checked last, so the chain is sound.
            Err(rustls::Error::InvalidCertificate(
                CertificateError::NotValidForName | CertificateError::NotValidForNameContext { .. },
            )) if !self.checks_name => Ok(ServerCertVerified::assertion()),
            verified => verified,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        own: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls12_signature(
            message,
            own,
            signed,
            &self.provider.signature_verification_algorithms,
        )
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        own: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls13_signature(
            message,
            own,
            signed,
            &self.provider.signature_verification_algorithms,
        )
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.provider
            .signature_verification_algorithms
            .supported_schemes()
    }
}
