//! The state that the fold derives.

use std::collections::BTreeMap;

use minicbor::{Decode, Encode};
use serde::Serialize;

use crate::{
    ChargeId, Correction, CustomerId, Lookup, Mode, Money, Payee, Payment, ProductKind, RefundId, Review,
    Share, Timestamp, Units, Window, words,
};

#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Purchase {
    /// A lookup found it to be a test purchase.
    pub test: bool,
    pub customer: Option<CustomerId>,
    /// Everyone the merchant has claimed it for, earliest first.
    pub claims: Vec<CustomerId>,
    pub kind: Option<ProductKind>,
    /// `None` until something is known about the goods.
    pub entitlement: Option<Entitlement>,
    pub charges: BTreeMap<ChargeId, Charge>,
    pub reviews: Vec<Review>,
    pub corrections: Vec<Correction>,
    /// Lookups that effects are waiting for, each with the mode of the fact that asked.
    pub lookups: BTreeMap<Lookup, Mode>,
    /// Two customers claim it, so nothing more goes out.
    pub frozen: bool,
    /// The store announced the purchase without naming a charge.
    pub(crate) bought_without_charge: bool,
    /// The store spoke of access itself; it is not merely inferred from a charge.
    pub(crate) access_stated: bool,
    /// The most live mode among its facts.
    pub(crate) mode: Mode,
}

impl Purchase {
    /// The charges that `other` lacks, has otherwise, or has in another environment.
    pub fn charges_unlike<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (&'a ChargeId, &'a Charge)> {
        self.charges
            .iter()
            .filter(|&(id, charge)| self.test != other.test || other.charges.get(id) != Some(charge))
    }

    pub fn refunds(&self) -> impl Iterator<Item = (&ChargeId, &Refund)> {
        self.charges.iter().flat_map(|(id, charge)| charge.refunds.iter().map(move |refund| (id, refund)))
    }
}

words! {
    /// At one instant, the later variant wins.
    #[derive(Encode, Decode)]
    #[cbor(index_only)]
    pub enum EntitlementStatus {
        #[n(0)]
        Active,
        /// Unpaid, with access kept while the store retries.
        #[n(1)]
        Grace,
        /// Not paid for yet, paused or on hold.
        #[n(2)]
        Suspended,
        #[n(3)]
        Expired,
        #[n(4)]
        Revoked,
        #[n(5)]
        Refunded,
        #[n(6)]
        Replaced,
    }
}

/// Its JSON goes into the id of an `entitlement.changed`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Encode, Decode)]
pub struct Entitlement {
    #[n(0)]
    pub status: EntitlementStatus,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[n(1)]
    pub product: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[n(2)]
    pub expires_at: Option<Timestamp>,
}

impl Entitlement {
    /// The status at `now`: a period runs out whether or not the store has said so.
    pub fn status_at(&self, now: Timestamp) -> EntitlementStatus {
        let lapsed = self.status.gives_access() && self.expires_at.is_some_and(|end| end <= now);
        if lapsed { EntitlementStatus::Expired } else { self.status }
    }
}

impl EntitlementStatus {
    pub fn gives_access(self) -> bool {
        matches!(self, Self::Active | Self::Grace)
    }
}

impl ProductKind {
    /// Whether the customer keeps access to something, as opposed to receiving goods once.
    pub fn lasts(self) -> bool {
        !matches!(self, Self::Consumable | Self::Order)
    }
}

#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Charge {
    pub payment: Payment,
    pub customer: Option<CustomerId>,
    /// The time of the earliest fact about it.
    pub first_seen_at: Timestamp,
    /// A purchase notification or a client's receipt announced it.
    pub bought: bool,
    pub renewal: bool,
    pub refunds: Vec<Refund>,
    pub windows: Vec<Window>,
    /// The most live mode among the facts that announced it.
    pub(crate) bought_in: Mode,
}

impl Charge {
    /// What the whole charge is worth in units.
    pub fn units(&self) -> Option<Units> {
        let quantity = i64::from(self.payment.quantity.unwrap_or(1));
        self.payment.units.as_ref().map(|each| each.with_amount(each.amount.saturating_mul(quantity)))
    }

    /// The money refunded and in effect: `None` if there is none, or if the store has not said how much.
    pub fn refunded(&self) -> Option<Money> {
        Money::sum(self.refunds.iter().filter(|r| !r.extent.is_none()).map(|r| r.extent.money))
    }
}

words! {
    pub enum RefundState {
        Requested,
        Processing,
        Declined,
        Granted,
        Reversed,
        Closed,
        Abnormal,
        /// Reported by the store, but waiting for review.
        Held,
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Refund {
    pub id: RefundId,
    pub state: RefundState,
    /// The amount that was asked for or reported, whether or not it is in effect.
    pub money: Option<Money>,
    /// How much is in effect. While held, that is whatever the merchant was last told.
    pub extent: Extent,
    /// It ended without paying the customer.
    pub unpaid: bool,
    pub store_id: Option<String>,
    pub payee: Option<Payee>,
    pub reason: Option<String>,
    pub started_at: Timestamp,
    pub updated_at: Timestamp,
    /// It has a number and an amount of its own, as opposed to being a share of the charge.
    pub numbered: bool,
    /// A live notification reported it, as opposed to an import or a lookup alone.
    pub(crate) notified_live: bool,
    /// The most live mode among the facts about it.
    pub(crate) mode: Mode,
    /// How much of a refund that grows in steps was there before the source was first served.
    pub(crate) history: Extent,
    /// What the store's reports come to if they are believed, oldest first.
    pub(crate) reported: Vec<Step>,
}

/// A change in how much of a refund the customer has been paid.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Step {
    /// By the store's clock, or else that of the person who vouched for it.
    pub at: Timestamp,
    pub to: Extent,
}

impl Refund {
    /// How its money came to `extent`, oldest first. Unlike effects, steps follow the store's order of events.
    pub fn steps(&self) -> Vec<Step> {
        let mut steps = self.reported.clone();
        // Some reports are held, dismissed or overruled, so stop where the refund first reached its extent.
        if steps.last().is_some_and(|last| last.to.share != self.extent.share) {
            let short = steps.iter().take_while(|step| step.to.share < self.extent.share).count();
            steps.truncate(if self.extent.is_none() { 0 } else { short + 1 });
        }
        if let Some(last) = steps.last_mut() {
            last.to = self.extent;
        }
        steps
    }
}

/// How much of a refund is in effect. The share drives effects, because the money may be learned late.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Encode, Decode)]
pub struct Extent {
    /// Of the charge; or, for a numbered refund, all or none of itself.
    #[n(0)]
    pub share: Share,
    #[n(1)]
    pub money: Option<Money>,
    #[n(2)]
    pub units: Option<i64>,
}

impl Extent {
    pub fn is_none(&self) -> bool {
        self.share == Share::NONE
    }
}
