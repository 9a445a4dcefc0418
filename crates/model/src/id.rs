//! Every kind of identifier is its own type, so that two cannot be swapped by accident.

use std::{fmt, str::FromStr};

use minicbor::{Decode, Encode};
use serde::{Deserialize, Serialize};

use crate::Timestamp;

macro_rules! text_ids {
    ($($(#[$meta:meta])* $name:ident),* $(,)?) => {$(
        $(#[$meta])*
        #[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Encode, Decode)]
        #[serde(transparent)]
        #[cbor(transparent)]
        pub struct $name(String);

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl From<String> for $name {
            fn from(id: String) -> Self {
                Self(id)
            }
        }

        impl From<&str> for $name {
            fn from(id: &str) -> Self {
                Self(id.to_owned())
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    )*};
}

text_ids! {
    /// The store's name for a purchase: an original transaction id, a purchase token or an order number.
    PurchaseKey,
    /// The store's name for one payment.
    ChargeId,
    /// A refund's number. Where a store has none, it is the charge's id.
    RefundId,
    /// One asking of a store's question.
    PromptId,
    /// Names a review within its purchase, and stays the same as facts are added.
    ReviewKey,
}

macro_rules! row_ids {
    ($($(#[$meta:meta])* $name:ident),* $(,)?) => {$(
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Encode, Decode)]
        #[serde(transparent)]
        #[cbor(transparent)]
        pub struct $name(pub i64);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    )*};
}

row_ids! {
    PurchaseId,
    /// The one erasable row that holds a customer's own id.
    CustomerId,
    /// The same number as the event's first delivery.
    EventId,
    FactId,
    ReviewId,
    EvidenceRequestId,
    /// An effect's place in the feed.
    EffectNumber,
}

impl FactId {
    pub fn recorded_at(self) -> Timestamp {
        DeliveryId(self.0).received_at()
    }
}

/// One HTTP request from a store, and its trace id in logs. Ids sort by time of arrival.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct DeliveryId(pub i64);

impl DeliveryId {
    /// The bits below the millisecond, which tell apart deliveries that arrive together.
    pub const SERIAL_BITS: u32 = 21;
    const PREFIX: &str = "dlv_";

    /// The lowest id of anything received at `time` or later, which turns a time filter into an id range.
    pub fn first_at(time: Timestamp) -> Self {
        Self(time.millis().saturating_mul(1 << Self::SERIAL_BITS))
    }

    pub fn received_at(self) -> Timestamp {
        Timestamp::from_millis(self.0 >> Self::SERIAL_BITS)
    }
}

impl fmt::Display for DeliveryId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{:016x}", Self::PREFIX, self.0)
    }
}

#[derive(Debug, thiserror::Error)]
#[error("a trace id is `dlv_` and 16 hexadecimal digits")]
pub struct NotATraceId;

impl FromStr for DeliveryId {
    type Err = NotATraceId;

    fn from_str(text: &str) -> Result<Self, NotATraceId> {
        let digits = text.strip_prefix(Self::PREFIX).ok_or(NotATraceId)?;
        i64::from_str_radix(digits, 16).map(Self).map_err(|_| NotATraceId)
    }
}
