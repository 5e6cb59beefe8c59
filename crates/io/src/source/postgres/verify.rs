//! Checking a server's certificate.
//!
//! rustls does the work, but refuses three things that libpq accepts and PostgreSQL's manual makes:
//! a certificate that is its own authority, one of version 1, and a host in the common name. These
//! are accepted only under authorities from the user's own file.

use std::net::IpAddr;
use std::sync::Arc;

use rustls::CertificateError::{self, NotValidForName, NotValidForNameContext};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{VerifierBuilderError, WebPkiServerVerifier};
use rustls::crypto::{self, CryptoProvider, WebPkiSupportedAlgorithms};
use rustls::pki_types::{
    CertificateDer, CertificateRevocationListDer, ServerName, SignatureVerificationAlgorithm,
    SubjectPublicKeyInfoDer, UnixTime,
};
use rustls::{DigitallySignedStruct, Error, RootCertStore, SignatureScheme};
use x509_cert::der::oid::db::rfc4519::COMMON_NAME;
use x509_cert::der::{Decode, Encode};
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::ext::pkix::{BasicConstraints, NameConstraints, SubjectAltName};
use x509_cert::{Certificate, TbsCertificate, Version};

/// The authorities that a certificate must come from.
#[derive(Debug)]
pub(super) struct Trust {
    strict: Arc<WebPkiServerVerifier>,
    /// The authorities under which the manual's certificates are accepted.
    own: Vec<Certificate>,
    has_revocations: bool,
    checks_name: bool,
}

/// Without `trust` any certificate will do, though the server must hold its key.
#[derive(Debug)]
pub(super) struct Verifier {
    pub(super) trust: Option<Trust>,
    pub(super) algorithms: WebPkiSupportedAlgorithms,
}

impl Trust {
    pub(super) fn new(
        roots: Vec<CertificateDer<'static>>,
        revocations: Vec<CertificateRevocationListDer<'static>>,
        checks_name: bool,
        is_own_file: bool,
        provider: Arc<CryptoProvider>,
    ) -> Result<Self, VerifierBuilderError> {
        let own = roots.iter().filter(|_| is_own_file);
        let mut own = Vec::from_iter(own.filter_map(|root| Certificate::from_der(root).ok()));
        // Only rustls keeps an authority to the names that it may sign.
        let is_free =
            |it: &Certificate| matches!(it.tbs_certificate.get::<NameConstraints>(), Ok(None));
        if !own.iter().all(is_free) {
            own.clear();
        }
        let (mut store, has_revocations) = (RootCertStore::empty(), !revocations.is_empty());
        store.add_parsable_certificates(roots);
        let strict = WebPkiServerVerifier::builder_with_provider(store.into(), provider);
        Ok(Self {
            strict: strict
                .with_crls(revocations)
                .enforce_revocation_expiration()
                .build()?,
            own,
            has_revocations,
            checks_name,
        })
    }

    /// The verdict on a certificate that is one of the authorities, or of version 1.
    fn of_manual(
        &self,
        server: &Certificate,
        now: UnixTime,
        algorithms: &[&dyn SignatureVerificationAlgorithm],
    ) -> Option<Result<(), CertificateError>> {
        let (content, is_listed) = (&server.tbs_certificate, self.own.contains(server));
        if self.has_revocations || !(is_listed || content.version == Version::V1) {
            return None;
        }
        let signed = content.to_der().ok()?;
        let has_signed = |issuer: &TbsCertificate| {
            let is_authority = match issuer.get::<BasicConstraints>() {
                Ok(Some((_, constraints))) => constraints.ca,
                _ => issuer.version == Version::V1 && issuer.issuer == issuer.subject,
            };
            is_authority
                && issuer.subject == content.issuer
                && is_current(issuer, now)
                && is_signed(issuer, algorithms, &signed, server.signature.raw_bytes())
        };
        let mut issuers = self.own.iter().map(|it| &it.tbs_certificate);
        Some(match is_listed || issuers.any(has_signed) {
            true if is_current(content, now) => Ok(()),
            true => Err(CertificateError::Expired),
            false => Err(CertificateError::UnknownIssuer),
        })
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        server: &CertificateDer<'_>,
        issuers: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let Some(trust) = &self.trust else {
            return Ok(ServerCertVerified::assertion());
        };
        let parsed = Certificate::from_der(server).ok();
        let parsed = parsed.filter(|_| !trust.own.is_empty());
        let manual = |parsed| trust.of_manual(parsed, now, self.algorithms.all);
        let misnamed = match trust
            .strict
            .verify_server_cert(server, issuers, name, ocsp, now)
        {
            Ok(verified) => return Ok(verified),
            // The name is checked last, so the chain is sound.
            Err(Error::InvalidCertificate(
                error @ (NotValidForName | NotValidForNameContext { .. }),
            )) => error,
            Err(error) => {
                parsed.as_ref().and_then(manual).ok_or(error)??;
                let subjects = parsed
                    .iter()
                    .map(|it| it.tbs_certificate.subject.to_string());
                NotValidForNameContext {
                    expected: name.to_owned(),
                    presented: subjects.collect(),
                }
            }
        };
        match !trust.checks_name || parsed.is_some_and(|it| is_for(&it.tbs_certificate, name)) {
            true => Ok(ServerCertVerified::assertion()),
            false => Err(misnamed.into()),
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        server: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let Some(old) = of_version_1(server) else {
            return crypto::verify_tls12_signature(message, server, signed, &self.algorithms);
        };
        let mut schemes = self.algorithms.mapping.iter();
        let scheme = schemes.find(|(scheme, _)| *scheme == signed.scheme);
        match scheme.is_some_and(|(_, all)| is_signed(&old, all, message, signed.signature())) {
            true => Ok(HandshakeSignatureValid::assertion()),
            false => Err(CertificateError::BadSignature.into()),
        }
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        server: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let algorithms = &self.algorithms;
        match of_version_1(server).as_ref().and_then(public_key) {
            Some(key) => {
                crypto::verify_tls13_signature_with_raw_key(message, &key, signed, algorithms)
            }
            None => crypto::verify_tls13_signature(message, server, signed, algorithms),
        }
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

fn of_version_1(certificate: &CertificateDer<'_>) -> Option<TbsCertificate> {
    let content = Certificate::from_der(certificate).ok()?.tbs_certificate;
    (content.version == Version::V1).then_some(content)
}

fn public_key(holder: &TbsCertificate) -> Option<SubjectPublicKeyInfoDer<'static>> {
    Some(holder.subject_public_key_info.to_der().ok()?.into())
}

fn is_signed(
    signer: &TbsCertificate,
    algorithms: &[&dyn SignatureVerificationAlgorithm],
    message: &[u8],
    signature: &[u8],
) -> bool {
    public_key(signer).is_some_and(|key| {
        webpki::RawPublicKeyEntity::try_from(&key).is_ok_and(|key| {
            let mut algorithms = algorithms.iter();
            algorithms.any(|&it| key.verify_signature(it, message, signature).is_ok())
        })
    })
}

fn is_current(certificate: &TbsCertificate, now: UnixTime) -> bool {
    let validity = &certificate.validity;
    let [from, to] = [validity.not_before, validity.not_after].map(|it| it.to_unix_duration());
    (from.as_secs()..=to.as_secs()).contains(&now.as_secs())
}

/// libpq's rule: the alternative names, and the common name if none is of the host's kind.
fn is_for(certificate: &TbsCertificate, name: &ServerName<'_>) -> bool {
    let Ok(alternatives) = certificate.get::<SubjectAltName>() else {
        return false;
    };
    let host = name.to_str();
    let address = host.parse().ok().map(|address| match address {
        IpAddr::V4(address) => address.octets().to_vec(),
        IpAddr::V6(address) => address.octets().to_vec(),
    });
    let fits = |pattern: &[u8]| match (pattern.strip_prefix(b"*."), host.split_once('.')) {
        (Some(domain), Some((_, rest))) if address.is_none() => {
            domain.eq_ignore_ascii_case(rest.as_bytes())
        }
        _ => pattern.eq_ignore_ascii_case(host.as_bytes()),
    };
    let mut has_kind = false;
    for alternative in alternatives.iter().flat_map(|(_, names)| &names.0) {
        match (alternative, &address) {
            (GeneralName::DnsName(name), _) if fits(name.as_bytes()) => return true,
            (GeneralName::IpAddress(it), Some(address)) if it.as_bytes() == address => return true,
            (GeneralName::DnsName(_), None) | (GeneralName::IpAddress(_), Some(_)) => {
                has_kind = true
            }
            _ => {}
        }
    }
    let mut parts = certificate.subject.0.iter().flat_map(|part| part.0.iter());
    let common = parts.find(|part| part.oid == COMMON_NAME);
    !has_kind && common.is_some_and(|part| fits(part.value.value()))
}
