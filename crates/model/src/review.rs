//! What a person must decide.

use minicbor::{Decode, Encode};
use serde::{Deserialize, Serialize};

use crate::{ChargeId, CustomerId, Money, RefundId, ReviewKey, Share, Timestamp, words};

words! {
    pub enum ReviewKind {
        Abnormal,
        AmountMismatch,
        Unregistered,
        Unconfirmed,
        Conflict,
        PartialRefund,
        Failed,
        Shortfall,
        Withheld,
        Puzzling,
    }
}

words! {
    pub enum ReviewState { Open, Closed }
}

words! {
    /// Exactly why a review is open. Several causes can share a [`ReviewKind`].
    pub enum Cause {
        /// The money waits in the store's holding account.
        Abnormal,
        /// The money went back to the merchant, so the customer is still owed.
        ReturnedToMerchant,
        DiffersFromRegistration,
        /// One refund number was reported with two amounts.
        TwoAmounts,
        /// The refunds add up to more than the order.
        ExceedsOrder,
        Unregistered,
        /// An unsigned notification that the store's API did not confirm.
        Unconfirmed,
        /// Reported as both paid and closed.
        TwoOutcomes,
        TwoCustomers,
        /// Part of a purchase was refunded, and nothing says how much.
        UnknownQuantity,
        /// The refund failed, so the customer is still owed.
        Failed,
        /// The backend could not take back all the units.
        Shortfall,
        /// A refund changed whose first effect never went out.
        ChangedWhileWithheld,
        /// A refund imported as history was then delivered live.
        ImportedThenDelivered,
        Puzzling,
    }
}

impl Cause {
    pub fn kind(self) -> ReviewKind {
        match self {
            Self::Abnormal | Self::ReturnedToMerchant => ReviewKind::Abnormal,
            Self::DiffersFromRegistration | Self::TwoAmounts | Self::ExceedsOrder => {
                ReviewKind::AmountMismatch
            }
            Self::Unregistered => ReviewKind::Unregistered,
            Self::Unconfirmed => ReviewKind::Unconfirmed,
            Self::TwoOutcomes | Self::TwoCustomers => ReviewKind::Conflict,
            Self::UnknownQuantity => ReviewKind::PartialRefund,
            Self::Failed => ReviewKind::Failed,
            Self::Shortfall => ReviewKind::Shortfall,
            Self::ChangedWhileWithheld | Self::ImportedThenDelivered => ReviewKind::Withheld,
            Self::Puzzling => ReviewKind::Puzzling,
        }
    }
}

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    Encode,
    Decode,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[cbor(flat)]
pub enum Decision {
    /// Act on what the store said.
    #[n(0)]
    Release,
    #[n(1)]
    ReleaseAmount(#[n(0)] Money),
    /// This much of the charge has been refunded in all.
    #[n(2)]
    ReleaseShare(#[n(0)] Share),
    /// Do not act.
    #[n(3)]
    Dismiss,
    #[n(4)]
    CustomerPaid,
    /// Leaves the review open, because the customer is still owed.
    #[n(5)]
    ReturnedToMerchant,
    #[n(6)]
    NotPaid,
    #[n(7)]
    AssignTo(#[n(0)] CustomerId),
    /// Seen and dealt with; nothing for the desk to do.
    #[n(8)]
    Acknowledge,
}

/// A decision on record. A wrong one is corrected by the next round, never by an edit.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub struct Decided {
    #[n(0)]
    pub review: ReviewKey,
    /// How many decisions the review had before this one.
    #[n(1)]
    pub round: u32,
    #[n(2)]
    pub decision: Decision,
    #[n(3)]
    pub note: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Review {
    pub key: ReviewKey,
    pub cause: Cause,
    pub charge: Option<ChargeId>,
    pub refund: Option<RefundId>,
    /// The amounts that the store reported.
    pub reported: Vec<Money>,
    /// What they are measured against: the registered amount, or the order's.
    pub expected: Option<Money>,
    /// Particulars that are not amounts, such as what was puzzling.
    pub detail: Option<String>,
    pub choices: Vec<Decision>,
    /// The latest decision.
    pub decision: Option<Decision>,
    /// How many decisions there have been.
    pub rounds: u32,
    /// The time of the fact that raised it.
    pub raised_at: Timestamp,
}

impl Review {
    pub fn state(&self) -> ReviewState {
        match self.decision {
            None | Some(Decision::ReturnedToMerchant) => ReviewState::Open,
            Some(_) => ReviewState::Closed,
        }
    }

    pub fn stake(&self) -> Option<Money> {
        self.reported.iter().max().copied()
    }

    pub fn allows(&self, decision: Decision) -> bool {
        match decision {
            // The choice on offer stands for any share that the agent enters.
            Decision::ReleaseShare(_) => self.choices.contains(&Decision::ReleaseShare(Share::WHOLE)),
            _ => self.choices.contains(&decision),
        }
    }
}
