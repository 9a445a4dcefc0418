//! What the desk knows, in its own vocabulary. Facts are stored as CBOR and never edited.

use minicbor::{Decode, Encode};
use serde::{Deserialize, Serialize};

use crate::{
    Answered, ChargeId, CustomerId, Decided, EntitlementStatus, Environment, Lookup, Money, Prompt,
    PurchaseKey, RefundId, Share, Timestamp, Units, words,
};

/// A fact as a store's module hands it over, before the desk has found its rows.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Report {
    /// `None` when the store names only the charge.
    pub purchase: Option<PurchaseKey>,
    /// The environment that the store *states*. One that only a lookup reveals is [`Finding::TestPurchase`].
    pub environment: Environment,
    /// The store's token for the customer.
    pub account: Option<String>,
    pub fact: Fact,
}

/// What one event, lookup, API call or person established about one purchase.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub struct Fact {
    /// By the store's clock where it has one; never the time of arrival of something it can resend.
    #[n(0)]
    pub at: Timestamp,
    #[n(1)]
    pub origin: Origin,
    #[n(2)]
    pub mode: Mode,
    #[n(3)]
    pub charge: Option<ChargeId>,
    /// The row of [`Report::account`].
    #[n(4)]
    pub account: Option<CustomerId>,
    #[n(5)]
    pub findings: Vec<Finding>,
}

impl Fact {
    pub fn new(at: Timestamp, origin: Origin, charge: Option<ChargeId>, findings: Vec<Finding>) -> Self {
        Self { at, origin, mode: Mode::Live, charge, account: None, findings }
    }

    pub(crate) fn is_live_notification(&self) -> bool {
        self.origin == Origin::Notification && self.mode == Mode::Live
    }
}

#[derive(Debug, Default, Clone, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
#[cbor(flat)]
pub enum Origin {
    /// The store told us.
    #[default]
    #[n(0)]
    Notification,
    /// We asked the store.
    #[n(1)]
    Lookup,
    /// A receipt from the customer's device.
    #[n(2)]
    Client,
    /// The merchant's backend.
    #[n(3)]
    Merchant,
    /// The desk acting by its own rules.
    #[n(4)]
    Desk,
    /// A member of staff, by name.
    #[n(5)]
    Staff(#[n(0)] String),
}

words! {
    /// Whether the effects that a fact causes may go out.
    #[derive(Default, Encode, Decode)]
    #[cbor(index_only)]
    pub enum Mode {
        #[default]
        #[n(0)]
        Live,
        #[n(1)]
        Shadow,
        /// History from before the desk existed.
        #[n(2)]
        Imported,
    }
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
#[cbor(flat)]
pub enum Finding {
    /// Details of the charge. They do not say that it is new: an old charge is often first seen refunded.
    #[n(0)]
    Payment(#[n(0)] Payment),
    /// The customer has just paid, so the backend should grant the goods.
    #[n(1)]
    Bought,
    /// As [`Self::Bought`], for a later period of a subscription.
    #[n(2)]
    Renewed,
    /// Where the entitlement stands. With a charge, it counts only while that charge is the latest.
    #[n(3)]
    Access(#[n(0)] Access),
    /// Another purchase took over from this one, for good.
    #[n(4)]
    Replaced,
    #[n(5)]
    TestPurchase,
    /// The merchant says whose purchase this is.
    #[n(6)]
    Claimed(#[n(0)] CustomerId),
    #[n(7)]
    Ruling(#[n(0)] Ruling),
    #[n(8)]
    Void(#[n(0)] Void),
    #[n(9)]
    Transfer(#[n(0)] Transfer),
    #[n(10)]
    Expected(#[n(0)] Expected),
    #[n(11)]
    Prompt(#[n(0)] Prompt),
    #[n(12)]
    Answered(#[n(0)] Answered),
    /// Effects wait until the same lookup has [ended](Self::LookupEnded).
    #[n(13)]
    LookupNeeded(#[n(0)] Lookup),
    /// It was answered or given up.
    #[n(14)]
    LookupEnded(#[n(0)] Lookup),
    /// The backend could not take back all the units of the purchase's effect with this ordinal.
    #[n(15)]
    Shortfall {
        #[n(0)]
        effect: u32,
        #[n(1)]
        units: i64,
    },
    #[n(16)]
    Decided(#[n(0)] Decided),
    #[n(17)]
    Correction(#[n(0)] Correction),
    /// Authentic, but not understood. The text names the kind of trouble, not the one event.
    #[n(18)]
    Puzzle(#[n(0)] String),
}

words! {
    #[derive(Encode, Decode)]
    #[cbor(index_only)]
    pub enum ProductKind {
        #[n(0)]
        Consumable,
        #[n(1)]
        NonConsumable,
        /// Bought once; the store does not say whether it can be used up.
        #[n(2)]
        OneTime,
        #[n(3)]
        Subscription,
        /// A subscription that does not renew.
        #[n(4)]
        FixedTerm,
        /// A payment for goods that the store knows nothing about.
        #[n(5)]
        Order,
    }
}

#[derive(Debug, Default, Clone, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub struct Payment {
    #[n(0)]
    pub product: Option<String>,
    #[n(1)]
    pub kind: Option<ProductKind>,
    /// Unknown counts as one.
    #[n(2)]
    pub quantity: Option<u32>,
    /// For the whole quantity.
    #[n(3)]
    pub price: Option<Money>,
    #[n(4)]
    pub paid_at: Option<Timestamp>,
    #[n(5)]
    pub expires_at: Option<Timestamp>,
    /// The store's own number, where the charge's id is the merchant's.
    #[n(6)]
    pub store_id: Option<String>,
    /// What one item was worth by the product table when this was recorded.
    #[n(7)]
    pub units: Option<Units>,
    /// Someone else paid: a family member or an organisation.
    #[n(8)]
    pub shared: bool,
    #[n(9)]
    pub advanced_commerce: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub struct Access {
    #[n(0)]
    pub status: EntitlementStatus,
    /// Given when it is not the charge's own expiry, as in a grace period.
    #[n(1)]
    pub expires_at: Option<Timestamp>,
}

words! {
    /// At one instant, the later variant wins.
    #[derive(Encode, Decode)]
    #[cbor(index_only)]
    pub enum Verdict {
        #[n(0)]
        Declined,
        #[n(1)]
        Granted,
        #[n(2)]
        Reversed,
    }
}

/// A store's decision on a refund, where the latest one stands: Apple's refunds and Stripe's disputes.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub struct Ruling {
    #[n(0)]
    pub verdict: Verdict,
    #[n(1)]
    pub share: Share,
    /// `None` where a charge has only one refund.
    #[n(2)]
    pub id: Option<RefundId>,
    /// `None` means that share of the price.
    #[n(3)]
    pub money: Option<Money>,
    #[n(4)]
    pub reason: Option<String>,
}

/// A refund that has no number and only ever grows: Google's.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
#[cbor(flat)]
pub enum Void {
    /// All that was left.
    #[n(0)]
    Whole,
    /// Some of the items; only a lookup can say how many.
    #[n(1)]
    Part,
    /// Everything refunded up to the fact's time.
    #[n(2)]
    SoFar {
        #[n(0)]
        share: Share,
        #[n(1)]
        money: Option<Money>,
    },
}

words! {
    /// In order of precedence, because these stores' times cannot order their reports.
    #[derive(Encode, Decode)]
    #[cbor(index_only)]
    pub enum TransferStatus {
        #[n(0)]
        Processing,
        /// The money left the merchant and did not reach the customer.
        #[n(1)]
        Abnormal,
        /// Final, and never paid. It contradicts `Succeeded`.
        #[n(2)]
        Closed,
        #[n(3)]
        Succeeded,
        /// Called off, even after it succeeded.
        #[n(4)]
        Cancelled,
        /// The money came back, even after it succeeded.
        #[n(5)]
        Failed,
    }
}

words! {
    /// Where a refund's money went.
    #[derive(Encode, Decode)]
    #[cbor(index_only)]
    pub enum Payee {
        #[n(0)]
        Wallet,
        #[n(1)]
        Card,
        #[n(2)]
        Other,
        #[n(3)]
        Merchant,
    }
}

words! {
    /// What a report needs before it may act, by the policy in force when it was recorded.
    #[derive(Encode, Decode)]
    #[cbor(index_only)]
    pub enum Proof {
        #[n(0)]
        Sufficient,
        /// The merchant must have registered the refund.
        #[n(1)]
        Registration,
        /// A lookup must say the same.
        #[n(2)]
        Confirmation,
    }
}

/// The progress of a numbered refund that the merchant started: WeChat's and Stripe's.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub struct Transfer {
    #[n(0)]
    pub id: RefundId,
    #[n(1)]
    pub status: TransferStatus,
    #[n(2)]
    pub money: Money,
    #[n(3)]
    pub proof: Proof,
    #[n(4)]
    pub order_total: Option<Money>,
    /// The store's own number, where `id` is the merchant's.
    #[n(5)]
    pub store_id: Option<String>,
    #[n(6)]
    pub payee: Option<Payee>,
    #[n(7)]
    pub reason: Option<String>,
}

/// A refund that the merchant registered. Its latest revision stands.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Encode, Decode)]
pub struct Expected {
    #[n(0)]
    pub id: RefundId,
    #[n(1)]
    pub revision: u32,
    #[n(2)]
    pub charge: ChargeId,
    #[n(3)]
    pub money: Money,
}

/// An admin's adjustment of a customer's balance.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub struct Correction {
    /// How many corrections the purchase had before this one.
    #[n(0)]
    pub round: u32,
    /// Positive gives, negative takes.
    #[n(1)]
    pub units: Units,
    #[n(2)]
    pub note: String,
}
