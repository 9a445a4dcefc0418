use minicbor::{Decode, Encode};
use serde::{Deserialize, Serialize};

use crate::{ChargeId, RefundId, Timestamp, TransferStatus};

/// A question for the store's API. Equal lookups are asked once, so a repeat spends no quota.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Encode, Decode)]
#[serde(rename_all = "snake_case")]
#[cbor(flat)]
pub enum Lookup {
    /// The purchase, after something happened to it at `changed_at`.
    #[n(0)]
    Purchase {
        #[n(0)]
        subscription: bool,
        #[n(1)]
        bought: bool,
        #[n(2)]
        changed_at: Timestamp,
    },
    /// A voided charge. Only its time tells one partial void from the next.
    #[n(1)]
    Void {
        #[n(0)]
        charge: ChargeId,
        #[n(1)]
        part_at: Option<Timestamp>,
    },
    /// A numbered refund that was reported in `status` without proof.
    #[n(2)]
    Refund {
        #[n(0)]
        id: RefundId,
        #[n(1)]
        status: TransferStatus,
    },
}

impl Lookup {
    /// Where a numbered refund stands, when no one report is in question.
    pub fn status_of(id: RefundId) -> Self {
        Self::Refund { id, status: TransferStatus::Processing }
    }
}
