//! Instructions to the merchant's backend. They are stored as CBOR and never edited.

use minicbor::{Decode, Encode};

use crate::{ChargeId, CustomerId, Entitlement, Extent, Money, RefundId, Units, words};

words! {
    #[derive(Encode, Decode)]
    #[cbor(index_only)]
    pub enum EffectKind {
        #[serde(rename = "purchase.recorded")]
        #[strum(serialize = "purchase.recorded")]
        #[n(0)]
        PurchaseRecorded,
        #[serde(rename = "refund.granted")]
        #[strum(serialize = "refund.granted")]
        #[n(1)]
        RefundGranted,
        #[serde(rename = "refund.reversed")]
        #[strum(serialize = "refund.reversed")]
        #[n(2)]
        RefundReversed,
        #[serde(rename = "refund.closed")]
        #[strum(serialize = "refund.closed")]
        #[n(3)]
        RefundClosed,
        /// Details learned after the refund was told. It moves nothing.
        #[serde(rename = "refund.amended")]
        #[strum(serialize = "refund.amended")]
        #[n(4)]
        RefundAmended,
        #[serde(rename = "entitlement.changed")]
        #[strum(serialize = "entitlement.changed")]
        #[n(5)]
        EntitlementChanged,
        #[serde(rename = "balance.corrected")]
        #[strum(serialize = "balance.corrected")]
        #[n(6)]
        BalanceCorrected,
    }
}

impl EffectKind {
    pub fn moves_refund(self) -> bool {
        matches!(self, Self::RefundGranted | Self::RefundReversed)
    }
}

words! {
    /// Why an effect was written but not released. It still counts as told.
    #[derive(Encode, Decode)]
    #[cbor(index_only)]
    pub enum Withheld {
        #[n(0)]
        Shadow,
        #[n(1)]
        Imported,
        /// It builds on an effect that never went out, so a person must look first.
        #[n(2)]
        ForReview,
    }
}

/// One effect. Its *ordinal* is its place among its purchase's effects, from zero.
#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode)]
pub struct Effect {
    #[n(0)]
    pub kind: EffectKind,
    #[n(1)]
    pub charge: Option<ChargeId>,
    #[n(2)]
    pub refund: Option<RefundId>,
    #[n(3)]
    pub customer: Option<CustomerId>,
    #[n(4)]
    pub product: Option<String>,
    /// The size of this change alone.
    #[n(5)]
    pub money: Option<Money>,
    #[n(6)]
    pub units: Option<Units>,
    /// The refund's extent afterwards.
    #[n(7)]
    pub extent: Extent,
    #[n(8)]
    pub totals: Totals,
    #[n(9)]
    pub withheld: Option<Withheld>,
    /// The ordinal of the withheld effect that a person released as this one.
    #[n(10)]
    pub releases: Option<u32>,
}

/// Where the charge and its purchase stand once the effect is applied.
#[derive(Debug, Default, Clone, PartialEq, Eq, Encode, Decode)]
pub struct Totals {
    #[n(0)]
    pub refunded: Option<Money>,
    /// The charge's units that the customer keeps.
    #[n(1)]
    pub units: Option<Units>,
    #[n(2)]
    pub entitlement: Option<Entitlement>,
}
