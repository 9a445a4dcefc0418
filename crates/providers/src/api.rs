//! What goes into and comes out of the stores' APIs, in terms that name no store.

use std::time::Duration;

use bytes::Bytes;
use futures::future::BoxFuture;
use model::{
    ChargeId, Environment, Money, PromptId, PurchaseKey, RefundId, Report, Timestamp, TransferStatus,
};
use secrecy::SecretString;
use serde::{Deserialize, Serialize};

use crate::{Notification, Rejection, wire::Puzzle};

pub type Call<'a, T> = BoxFuture<'a, Result<T, ApiError>>;

/// Why a call failed, by what to do about it. The texts are for staff and hold no secret.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ApiError {
    #[error("this store does not offer that")]
    Unsupported,
    #[error("this source has no credentials for the store's API; add its `api` table to the configuration")]
    NoCredentials,
    /// Try again: not before `at` where the store names a time, otherwise with back-off.
    #[error("{reason}")]
    Retry { at: Option<Timestamp>, reason: String },
    /// Keep the work and alert the operator.
    #[error("{0}")]
    CredentialsRefused(String),
    /// The same call will fail the same way.
    #[error("{0}")]
    Permanent(String),
    #[error("{0}")]
    NotFound(String),
    /// The store may have acted. Ask it before sending again.
    #[error("{0}")]
    Unclear(String),
}

impl ApiError {
    pub(crate) fn retry(reason: impl Into<String>) -> Self {
        Self::Retry { at: None, reason: reason.into() }
    }

    pub(crate) fn sandbox_purchase() -> Self {
        Self::Permanent("this is a sandbox purchase; to accept it, set `environment` to \"sandbox\"".into())
    }
}

impl From<Rejection> for ApiError {
    fn from(rejection: Rejection) -> Self {
        Self::Permanent(rejection.detail)
    }
}

impl From<Puzzle> for ApiError {
    fn from(puzzle: Puzzle) -> Self {
        Self::Permanent(puzzle.to_string())
    }
}

/// Lets a call go on without something that the store does not have.
pub(crate) fn found<T>(result: Result<T, ApiError>) -> Result<Option<T>, ApiError> {
    match result {
        Err(ApiError::NotFound(_)) => Ok(None),
        other => other.map(Some),
    }
}

/// A customer's proof of purchase.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Receipt {
    /// Apple's, from StoreKit 2. It needs no credentials.
    SignedTransaction(String),
    /// Apple's, from StoreKit 1.
    TransactionId(String),
    /// Google's.
    PurchaseToken(String),
}

/// The prompt that an answer is for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Question {
    pub environment: Environment,
    pub charge: ChargeId,
    pub prompt: PromptId,
}

/// All but `cursor` stay the same from one page to the next.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct HistoryQuery {
    /// Only Apple keeps a separate history for its sandbox; elsewhere that one is empty.
    pub environment: Environment,
    pub since: Timestamp,
    pub until: Timestamp,
    /// The previous page's `next`.
    pub cursor: Option<String>,
}

#[derive(Debug, Clone)]
pub struct HistoryPage {
    /// False where there was nothing to ask the store, so the page says nothing about the API key.
    pub called: bool,
    pub found: Vec<Found>,
    /// `None` on the last page. It can be stored, to resume after a restart.
    pub next: Option<String>,
    /// How long to wait before the next page, to stay inside the store's rate limit.
    pub pause: Duration,
    /// Once the last page is read, the next run's `since`. It trails `until` where the store's record lags.
    pub complete_until: Timestamp,
}

impl HistoryPage {
    pub(crate) fn empty(complete_until: Timestamp) -> Self {
        Self { called: false, found: Vec::new(), next: None, pause: Duration::ZERO, complete_until }
    }
}

#[derive(Debug, Clone)]
pub enum Found {
    /// An event, under the key and with the body that its webhook has.
    Event { notification: Notification, body: Bytes },
    /// A row that no webhook corresponds to. It gives the same report whenever it is listed.
    Report(Report),
    /// A refund whose present state only a lookup can tell.
    Listed(ListedRefund),
    /// An entry that could not be verified or read, and why. It does not fail its page.
    Unusable(String),
}

/// A row of a bill.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ListedRefund {
    pub purchase: PurchaseKey,
    pub charge: ChargeId,
    pub id: RefundId,
    /// As of the day of the bill, which is never updated.
    pub status: TransferStatus,
    pub money: Money,
}

/// Where the money of an abnormal refund should go.
#[derive(Debug, Clone)]
pub struct Payout {
    pub refund: RefundId,
    /// The store's own number for the refund.
    pub store_id: String,
    pub to: PayoutTarget,
}

#[derive(Debug, Clone)]
pub enum PayoutTarget {
    /// The customer is still owed afterwards.
    Merchant,
    Card(SealedCard),
}

/// A debit card of one of the [`PAYOUT_BANKS`].
#[derive(Debug, Clone)]
pub struct Card {
    pub bank: String,
    /// Digits only.
    pub number: SecretString,
    pub holder: SecretString,
}

/// A card that only the store can read, so that it may be stored until its payout is approved.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SealedCard {
    pub bank: String,
    pub last_four: String,
    /// Names the store's key that the other two are encrypted to.
    pub(crate) key: String,
    pub(crate) number: String,
    pub(crate) holder: String,
}

/// The code and name of each bank whose debit cards can be paid.
pub const PAYOUT_BANKS: &[(&str, &str)] = &[
    ("ABC", "农业银行"),
    ("BOC", "中国银行"),
    ("CCB", "建设银行"),
    ("CEB", "光大银行"),
    ("CIB", "兴业银行"),
    ("CITIC", "中信银行"),
    ("CMB", "招商银行"),
    ("CMBC", "民生银行"),
    ("COMM", "交通银行"),
    ("GDB", "广发银行"),
    ("ICBC", "工商银行"),
    ("NBCB", "宁波银行"),
    ("PAB", "平安银行"),
    ("PSBC", "邮储银行"),
    ("SPDB", "浦发银行"),
];

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct KeyStatus {
    pub name: String,
    /// `None` for a bare public key, which does not expire.
    pub expires_at: Option<Timestamp>,
    pub revoked: bool,
}

/// A certificate that its issuer has withdrawn, for good.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
pub struct Revocation {
    /// A digest of the certificate.
    pub identity: [u8; 32],
    pub name: String,
    pub expires_at: Timestamp,
}
