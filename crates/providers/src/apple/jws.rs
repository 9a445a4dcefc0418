//! Apple's signed payloads. Nearly all of one is its certificate chain, so chains are remembered.

use std::{
    collections::BTreeMap,
    sync::{Arc, PoisonError, RwLock, RwLockReadGuard},
};

use aws_lc_rs::digest::{Context, Digest, SHA256};
use base64_simd::{STANDARD, URL_SAFE_NO_PAD};
use model::Timestamp;
use quick_cache::sync::Cache;
use serde::Deserialize;
use tokio::sync::Notify;

use super::{
    chain::{Anchor, Chain, Link},
    dictionary,
    passed::Passed,
};
use crate::{
    Dictionary, KeyStatus, Rejection,
    RejectionCause::{BadSignature, Malformed, Unsigned, UntrustedCertificate},
    Revocation,
};

/// Apple uses one chain at a time, and changes it about every two years.
const SIGNERS_KEPT: usize = 32;
const MAX_HEADER_BYTES: usize = 32 << 10;

/// A compact JWS, split but not yet trusted.
pub(super) struct Jws<'a> {
    header: &'a str,
    payload: &'a str,
    signature: [u8; 64],
}

/// A JWS with the digest that its signature must match.
pub(super) struct Hashed<'a> {
    pub jws: Jws<'a>,
    digest: Digest,
    /// `None` if its header is new.
    signer: Option<Arc<Signer>>,
}

impl<'a> Jws<'a> {
    pub fn split(compact: &'a str) -> Result<Self, Rejection> {
        let malformed = || Malformed.because("the signed payload is not a JWS of three parts");
        let (signed, signature) = compact.rsplit_once('.').ok_or_else(malformed)?;
        let (header, payload) = signed.split_once('.').ok_or_else(malformed)?;
        let signature = URL_SAFE_NO_PAD.decode_to_vec(signature).ok().and_then(|bytes| bytes.try_into().ok());
        let signature = signature.ok_or_else(|| BadSignature.because("the signature is not an ES256 one"))?;
        Ok(Self { header, payload, signature })
    }

    /// Anyone could have written this until [`Verifier::verify`] has passed.
    pub fn payload(&self) -> Result<Vec<u8>, Rejection> {
        URL_SAFE_NO_PAD
            .decode_to_vec(self.payload)
            .map_err(|_| Malformed.because("the payload is not base64url"))
    }

    fn hash_header(&self) -> Context {
        let mut hash = Context::new(&SHA256);
        hash.update(self.header.as_bytes());
        hash.update(b".");
        hash
    }

    fn certificates(&self) -> Result<[Vec<u8>; 3], Rejection> {
        #[derive(Deserialize)]
        struct Header {
            alg: String,
            x5c: Option<Vec<String>>,
        }

        let header: Header = Some(self.header)
            .filter(|header| header.len() <= MAX_HEADER_BYTES)
            .and_then(|header| serde_json::from_slice(&URL_SAFE_NO_PAD.decode_to_vec(header).ok()?).ok())
            .ok_or_else(|| Malformed.because("the JWS header cannot be read"))?;
        if header.alg != "ES256" {
            return Err(BadSignature.because("the JWS algorithm is not ES256"));
        }
        let x5c =
            header.x5c.ok_or_else(|| Unsigned.because("the JWS header has no certificate chain (x5c)"))?;
        let certificates: Result<Vec<_>, _> = x5c.iter().map(|text| STANDARD.decode_to_vec(text)).collect();
        certificates
            .map_err(|_| Malformed.because("a certificate in the chain is not base64"))?
            .try_into()
            .map_err(|_| UntrustedCertificate.because("the chain does not have exactly three certificates"))
    }
}

pub(super) fn bytes_of(digest: &Digest) -> [u8; 32] {
    digest.as_ref().try_into().expect("SHA-256 gives 32 bytes")
}

/// What follows from one JWS header.
pub(super) struct Signer {
    pub chain: Chain,
    pub dictionary: Arc<Dictionary>,
    /// Every digest begins with the header, which is most of a nested JWS.
    header_hash: Context,
}

pub(super) struct Verifier {
    anchor: Anchor,
    bundle_id: String,
    /// By the header's exact bytes.
    signers: Cache<String, Arc<Signer>>,
    passed: Passed,
    pub new_signer: Notify,
    revoked: RwLock<BTreeMap<[u8; 32], Revocation>>,
}

impl Verifier {
    pub fn new(anchor: Anchor, bundle_id: &str) -> Self {
        Self {
            anchor,
            bundle_id: bundle_id.into(),
            signers: Cache::new(SIGNERS_KEPT),
            passed: Passed::default(),
            new_signer: Notify::new(),
            revoked: RwLock::default(),
        }
    }

    pub fn hash<'a>(&self, compact: &'a str) -> Result<Hashed<'a>, Rejection> {
        let jws = Jws::split(compact)?;
        let signer = self.signers.get(jws.header);
        let mut hash = signer.as_ref().map_or_else(|| jws.hash_header(), |known| known.header_hash.clone());
        hash.update(jws.payload.as_bytes());
        Ok(Hashed { jws, digest: hash.finish(), signer })
    }

    /// `signed_at` is the payload's own date, so that a stored one outlives its certificate.
    pub fn verify(&self, hashed: &Hashed, signed_at: Timestamp) -> Result<Arc<Signer>, Rejection> {
        let Hashed { jws, signer, .. } = hashed;
        if let Some(signer) = signer {
            return self.check(hashed, &signer.chain, signed_at).map(|()| Arc::clone(signer));
        }
        let chain = Chain::verify(&jws.certificates()?, &self.anchor)?;
        // Apple's chain is public, so only its signature keeps strangers' headers out of the cache.
        self.check(hashed, &chain, signed_at)?;
        let dictionary = dictionary::build(jws.header, &self.bundle_id);
        let signer = Arc::new(Signer { chain, dictionary, header_hash: jws.hash_header() });
        self.signers.insert(jws.header.to_owned(), Arc::clone(&signer));
        self.new_signer.notify_one();
        Ok(signer)
    }

    fn check(&self, hashed: &Hashed, chain: &Chain, signed_at: Timestamp) -> Result<(), Rejection> {
        chain.check_date(signed_at)?;
        if let Some(link) = chain.links.iter().find(|link| self.revoked().contains_key(&link.identity)) {
            return Err(
                UntrustedCertificate.because(format!("the certificate \"{}\" has been revoked", link.name))
            );
        }
        let (digest, signature) = (&hashed.digest, &hashed.jws.signature);
        if !self.passed.or_check(digest, signature, || chain.key.verify_digest_sig(digest, signature).is_ok())
        {
            return Err(BadSignature.because("the signature does not match the payload"));
        }
        Ok(())
    }

    /// The certificates that have been seen and are not known to be revoked, each once.
    pub fn trusted(&self) -> Vec<Link> {
        let links = self.signers.iter().flat_map(|(_, signer)| signer.chain.links.clone());
        let distinct: BTreeMap<_, _> = links.map(|link| (link.identity, link)).collect();
        distinct.into_values().filter(|link| !self.revoked().contains_key(&link.identity)).collect()
    }

    pub fn revoke(&self, revocation: Revocation) {
        self.revoked.write().unwrap_or_else(PoisonError::into_inner).insert(revocation.identity, revocation);
    }

    pub fn merge_revocations(&self, known: &[Revocation]) -> Vec<Revocation> {
        known.iter().for_each(|revocation| self.revoke(revocation.clone()));
        self.revoked().values().filter(|own| !known.contains(own)).cloned().collect()
    }

    pub fn keys(&self) -> Vec<KeyStatus> {
        let status = |name, expiry, revoked| KeyStatus { name, expires_at: Some(expiry), revoked };
        let mut keys =
            Vec::from_iter(self.trusted().into_iter().map(|it| status(it.name, it.expires_at, false)));
        keys.extend(self.revoked().values().map(|it| status(it.name.clone(), it.expires_at, true)));
        keys.sort();
        keys
    }

    fn revoked(&self) -> RwLockReadGuard<'_, BTreeMap<[u8; 32], Revocation>> {
        self.revoked.read().unwrap_or_else(PoisonError::into_inner)
    }
}
