use std::sync::Arc;

use aws_lc_rs::digest::{SHA256, digest};
use bytes::Bytes;
use http::{HeaderMap, StatusCode};
use model::{Environment, Report, words};

use crate::wire::{Id, Puzzle, fingerprint};

/// A request as it arrived, not yet trusted.
#[derive(Debug, Clone)]
pub struct Webhook {
    pub headers: HeaderMap,
    pub body: Bytes,
}

impl Webhook {
    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }
}

/// One thing a store said. Only verification makes one.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Notification {
    /// The event's identity within its source: equal keys are duplicates.
    pub key: String,
    /// The store's own id for the notification, where that is not the key.
    pub reference: Option<String>,
    /// The store's name for its type, such as `REFUND` or `DID_RENEW.BILLING_RECOVERY`.
    pub kind: String,
    pub environment: Environment,
    /// The first is about the purchase that the event belongs to. A test notification has none.
    pub reports: Vec<Report>,
    /// Why a person should look at it. It names the kind of trouble, so that like events share a review.
    pub puzzle: Option<String>,
    /// Text that such bodies have in common, as a compression dictionary. Never a customer's data.
    pub dictionary: Option<Arc<Dictionary>>,
}

impl Notification {
    /// An event that says nothing yet. A key that could not be indexed is replaced by its digest.
    pub(crate) fn new(key: String, kind: &str, dictionary: &Arc<Dictionary>) -> Self {
        const KIND_CHARS: usize = 100;
        Self {
            key: if Id::fits(&key) { key } else { fingerprint(key) },
            reference: None,
            kind: kind.chars().filter(|c| !c.is_control()).take(KIND_CHARS).collect(),
            environment: Environment::Production,
            reports: Vec::new(),
            puzzle: None,
            dictionary: Some(Arc::clone(dictionary)),
        }
    }

    /// Runs `translate`, keeping whatever it understood before it was puzzled.
    pub(crate) fn translated(mut self, translate: impl FnOnce(&mut Self) -> Result<(), Puzzle>) -> Self {
        self.puzzle = translate(&mut self).err().map(|puzzle| puzzle.to_string());
        self
    }

    pub(crate) fn unknown_type(&self) -> Puzzle {
        Puzzle::new(format!("the notification type {} is not one that the desk knows", self.kind))
    }
}

#[derive(Debug)]
pub struct Dictionary {
    /// Taken from a digest of the rest.
    pub id: i64,
    pub content: Vec<u8>,
    /// The header of the JWSs in such bodies. `content` is then what their decoded payloads have in common.
    pub jws_header: Option<String>,
}

impl Dictionary {
    pub(crate) fn new(content: &str, jws_header: Option<&str>) -> Arc<Self> {
        let digest = digest(&SHA256, [content, jws_header.unwrap_or_default()].concat().as_bytes());
        let id =
            i64::from_be_bytes(*digest.as_ref().first_chunk().expect("a digest has 32 bytes")) & i64::MAX;
        Arc::new(Self { id, content: content.into(), jws_header: jws_header.map(Into::into) })
    }
}

words! {
    pub enum RejectionCause {
        /// Not in the store's format.
        Malformed,
        /// The signature or token is absent.
        Unsigned,
        BadSignature,
        /// The certificate chain is not the store's, or has expired or been revoked.
        UntrustedCertificate,
        UnknownKey,
        /// The signature's time is too far from ours.
        Stale,
        /// Signed, but for another app, merchant, audience or sender.
        WrongRecipient,
        Undecryptable,
        /// WeChat's deliberately wrong signature.
        Probe,
        TooLarge,
        /// The signing keys could not be fetched, so nothing is known either way.
        KeysUnavailable,
    }
}

#[derive(Debug, Clone, thiserror::Error)]
#[error("{detail}")]
pub struct Rejection {
    pub cause: RejectionCause,
    /// Shown to staff, logged and sent in the reply, so it holds no secret.
    pub detail: String,
}

impl RejectionCause {
    pub fn because(self, detail: impl Into<String>) -> Rejection {
        Rejection { cause: self, detail: detail.into() }
    }

    pub fn status(self) -> StatusCode {
        match self {
            Self::Malformed | Self::Undecryptable => StatusCode::BAD_REQUEST,
            Self::WrongRecipient => StatusCode::FORBIDDEN,
            Self::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Self::KeysUnavailable => StatusCode::SERVICE_UNAVAILABLE,
            _ => StatusCode::UNAUTHORIZED,
        }
    }
}
