//! The files and versions that TLS uses.

use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

use rustls::client::WantsClientCert;
use rustls::crypto::{self, CryptoProvider};
use rustls::pki_types::PrivateKeyDer;
use rustls::pki_types::pem::{self, PemObject};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::version::{TLS12, TLS13};
use rustls::{ClientConfig, ConfigBuilder, InconsistentKeys};

use super::secrets;
use super::settings::{Mode, Settings};
use super::verify::{Trust, Verifier};

/// The configuration, and whether it checks the server's certificate.
pub(super) fn config(settings: &Settings, mode: Mode) -> Result<(ClientConfig, bool), String> {
    // The provider that rustls prefers takes minutes to build, and CMake on some platforms.
    #[allow(deprecated)]
    let provider = Arc::new(crypto::ring::default_provider());
    let trust = trust(settings, mode, &provider)?;
    let verifies = trust.is_some();
    let verifier = Verifier {
        trust,
        algorithms: provider.signature_verification_algorithms,
    };
    let mut versions = Vec::new();
    versions
        .extend((settings.get("ssl_max_protocol_version") != Some("TLSv1.2")).then_some(&TLS13));
    versions
        .extend((settings.get("ssl_min_protocol_version") != Some("TLSv1.3")).then_some(&TLS12));
    let builder = ClientConfig::builder_with_provider(provider)
        .with_protocol_versions(&versions)
        .map_err(|_| "ssl_min_protocol_version is above ssl_max_protocol_version")?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier));
    let mut config = match mode == Mode::Disable || settings.get("sslcertmode") == Some("disable") {
        true => builder.with_no_client_auth(),
        false => with_identity(builder, settings)?,
    };
    config.enable_sni = settings.get("sslsni") != Some("0");
    config.alpn_protocols = vec![b"postgresql".into()];
    Ok((config, verifies))
}

fn trust(
    settings: &Settings,
    mode: Mode,
    provider: &Arc<CryptoProvider>,
) -> Result<Option<Trust>, String> {
    let file = settings.file("sslrootcert", ".postgresql/root.crt");
    let file = file.filter(|_| settings.get("sslrootcert") != Some("system"));
    let revocations = settings.file("sslcrl", ".postgresql/root.crl");
    if mode == Mode::Disable || (file.is_none() && mode < Mode::VerifyCa) {
        return Ok(None);
    }
    let roots = match &file {
        Some(path) => read("sslrootcert", path)?,
        None => rustls_native_certs::load_native_certs().certs,
    };
    let revocations = revocations.map(|path| read("sslcrl", &path)).transpose()?;
    // Anyone can have a public authority sign a certificate for some name.
    let checks_name = mode == Mode::VerifyFull || file.is_none();
    let revocations = revocations.unwrap_or_default();
    let trust = Trust::new(
        roots,
        revocations,
        checks_name,
        file.is_some(),
        provider.clone(),
    );
    let unusable =
        |error| format!("cannot check certificates; see sslrootcert and sslcrl: {error}");
    trust.map(Some).map_err(unusable)
}

fn with_identity(
    builder: ConfigBuilder<ClientConfig, WantsClientCert>,
    settings: &Settings,
) -> Result<ClientConfig, String> {
    let Some(chain) = settings.file("sslcert", ".postgresql/postgresql.crt") else {
        return Ok(builder.with_no_client_auth());
    };
    let chain = read("sslcert", &chain)?;
    let path = settings.file("sslkey", ".postgresql/postgresql.key");
    let path = path.ok_or("the client certificate has no key; name it with sslkey")?;
    let unusable = |cause: &dyn Display| format!("cannot use sslkey {}: {cause}", path.display());
    if !secrets::is_private(&path, true) {
        return Err(unusable(&"others can read it; use chmod 0600"));
    }
    let key = PrivateKeyDer::from_pem_file(&path).map_err(|error| match error {
        pem::Error::Io(error) => unusable(&error),
        _ => unusable(&"it must be PEM, with no passphrase; `openssl pkey` converts it"),
    })?;
    let key = builder.crypto_provider().key_provider.load_private_key(key);
    // The usual constructor refuses a certificate of version 1.
    let identity = CertifiedKey::new(chain, key.map_err(|error| unusable(&error))?);
    if identity.keys_match() == Err(InconsistentKeys::KeyMismatch.into()) {
        return Err(unusable(&"it is not the key of the client certificate"));
    }
    Ok(builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(identity))))
}

/// The items in the PEM file that the parameter `name` stands for.
fn read<T: PemObject>(name: &str, path: &Path) -> Result<Vec<T>, String> {
    let cause = match T::pem_file_iter(path).and_then(Iterator::collect::<Result<Vec<T>, _>>) {
        Ok(items) if !items.is_empty() => return Ok(items),
        Ok(_) => "it has nothing of that kind in PEM format".into(),
        Err(error) => error.to_string(),
    };
    Err(format!("cannot read {name} {}: {cause}", path.display()))
}
