//! What became of each refund of a purchase: the money, and the goods.

use std::cmp::Reverse;

use model::{
    ChargeId, Decision, Effect, EffectKind, EffectNumber, EventId, Fact, Finding, Money, PurchaseId, Refund,
    RefundId, RefundState, ReviewId, ReviewKind, Store, Timestamp, TransferStatus, Units, Withheld, words,
};

use super::Tracked;
use crate::ledger::Record;

/// A long subscription can have any number of refunds. The rest are in its timeline.
const ACCOUNTS: usize = 3;

#[derive(Debug)]
pub struct Verdict {
    /// `None` if the source has left the configuration.
    pub store: Option<Store>,
    /// The refund that was asked about first, then the latest.
    pub accounts: Vec<Account>,
    /// How many refunds `accounts` leaves out.
    pub more: usize,
    /// Refunds of the customer's other purchases, latest first: the usual cause of "taken twice".
    pub others: Vec<OtherRefund>,
    pub open_review: Option<ReviewId>,
}

/// The account of one refund.
#[derive(Debug)]
pub struct Account {
    pub charge: ChargeId,
    pub refund: Refund,
    pub standing: Standing,
    /// How often the store has said that it was granted, under any event id.
    pub deliveries: u32,
    pub goods: Goods,
    /// The last thing that the backend was told about it.
    pub told: Option<Tracked>,
}

words! {
    /// Where the customer's money is. A [`RefundState`] alone does not say.
    pub enum Standing {
        /// The customer has asked, and the store is deciding.
        Deciding,
        /// The merchant has registered it, and the store has reported nothing.
        Registered,
        Processing,
        Paid,
        /// It could not be paid in the usual way, and staff recorded that it was paid in another.
        PaidByHand,
        /// The customer's bank took the money back in a dispute.
        ChargedBack,
        Declined,
        /// Granted, then taken back by the store.
        Reversed,
        /// It closed or failed, and the customer was not paid.
        NotPaid,
        /// The money has left the merchant, or come back, without reaching the customer.
        Stuck,
        /// The store's report waits for a review.
        Held,
        /// Staff set the store's report aside, so the desk cannot say whether it was paid.
        Dismissed,
    }
}

/// What the backend was asked to do about a refund, all told.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Goods {
    Untouched,
    /// The refund is in effect, but its effect waits for a lookup or a review.
    Waiting,
    Withheld(Withheld),
    /// The net units. There are several `steps` if the refund grew, or was reversed and granted again.
    TakenBack {
        units: Option<Units>,
        steps: usize,
    },
    GivenBack {
        units: Option<Units>,
    },
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct OtherRefund {
    pub purchase: PurchaseId,
    pub charge: ChargeId,
    pub at: Timestamp,
    pub money: Option<Money>,
    /// What it took back.
    pub units: Option<Units>,
}

impl Verdict {
    /// All that the records alone tell. The caller adds the review, and each account's `deliveries` and `told`.
    pub(super) fn new(
        record: &Record,
        store: Option<Store>,
        asked: Option<&ChargeId>,
        theirs: &[&Record],
    ) -> Self {
        let mut refunds = Vec::from_iter(record.state.refunds());
        refunds.sort_by_key(|&(charge, refund)| Reverse((Some(charge) == asked, refund.updated_at)));
        let account = |&(charge, refund): &(&ChargeId, &Refund)| Account {
            charge: charge.clone(),
            refund: refund.clone(),
            standing: Standing::of(record, store, refund),
            deliveries: 0,
            goods: Goods::of(record, charge, refund),
            told: None,
        };
        let others = theirs.iter().copied().filter(|other| other.id != record.id);
        let mut others = Vec::from_iter(others.flat_map(OtherRefund::all_of));
        others.sort_by_key(|other| Reverse(other.at));
        Self {
            store,
            accounts: refunds.iter().take(ACCOUNTS).map(account).collect(),
            more: refunds.len().saturating_sub(ACCOUNTS),
            others,
            open_review: None,
        }
    }
}

impl Account {
    pub(super) fn granting_events(&self, record: &Record) -> Vec<EventId> {
        let facts = record.facts.iter().zip(&record.fact_rows);
        let granting = facts.filter(|(fact, _)| reports_grant(fact, &self.charge, &self.refund.id));
        granting.filter_map(|(_, row)| row.event).collect()
    }

    pub(super) fn last_told(&self, record: &Record) -> Option<EffectNumber> {
        let told = |effect: &Effect| {
            effect.kind != EffectKind::RefundAmended && concerns(effect, &self.charge, &self.refund.id)
        };
        record
            .effects
            .iter()
            .zip(&record.effect_rows)
            .rfind(|(effect, _)| told(effect))
            .map(|(_, row)| row.number)
    }
}

impl Standing {
    fn of(record: &Record, store: Option<Store>, refund: &Refund) -> Self {
        let decided = |kind: Option<ReviewKind>, decision| {
            record.state.reviews.iter().any(|review| {
                review.refund.as_ref() == Some(&refund.id)
                    && review.decision == Some(decision)
                    && kind.is_none_or(|kind| kind == review.cause.kind())
            })
        };
        match refund.state {
            RefundState::Requested if refund.numbered => Self::Registered,
            RefundState::Requested => Self::Deciding,
            RefundState::Processing => Self::Processing,
            RefundState::Granted if decided(Some(ReviewKind::Abnormal), Decision::CustomerPaid) => {
                Self::PaidByHand
            }
            RefundState::Granted if store == Some(Store::Stripe) && !refund.numbered => Self::ChargedBack,
            RefundState::Granted => Self::Paid,
            RefundState::Declined if decided(None, Decision::Dismiss) => Self::Dismissed,
            RefundState::Declined => Self::Declined,
            RefundState::Reversed if !refund.unpaid => Self::Reversed,
            RefundState::Reversed | RefundState::Closed => Self::NotPaid,
            RefundState::Abnormal => Self::Stuck,
            RefundState::Held => Self::Held,
        }
    }
}

impl Goods {
    fn of(record: &Record, charge: &ChargeId, refund: &Refund) -> Self {
        let moves =
            record.effects.iter().filter(|it| it.kind.moves_refund() && concerns(it, charge, &refund.id));
        let Some(last) = moves.clone().next_back() else {
            return if refund.state == RefundState::Granted { Self::Waiting } else { Self::Untouched };
        };
        if let Some(why) = last.withheld {
            return Self::Withheld(why);
        }
        if last.extent.is_none() {
            return Self::GivenBack { units: last.units.clone() };
        }
        let released = moves.filter(|effect| effect.withheld.is_none());
        let taken = |effect: &Effect| {
            let amount = effect.units.as_ref()?.amount;
            Some(if effect.kind == EffectKind::RefundGranted { amount } else { -amount })
        };
        let net: Option<i64> = released.clone().map(taken).sum();
        let units = last.units.as_ref().zip(net).map(|(units, net)| units.with_amount(net));
        Self::TakenBack { units, steps: released.count() }
    }
}

impl OtherRefund {
    fn all_of(record: &Record) -> impl Iterator<Item = Self> {
        let granted = record.state.refunds().filter(|(_, refund)| refund.state == RefundState::Granted);
        granted.map(|(charge, refund)| Self {
            purchase: record.id,
            charge: charge.clone(),
            at: refund.updated_at,
            money: refund.money,
            units: match Goods::of(record, charge, refund) {
                Goods::TakenBack { units, .. } => units,
                _ => None,
            },
        })
    }
}

fn concerns(effect: &Effect, charge: &ChargeId, refund: &RefundId) -> bool {
    effect.refund.as_ref() == Some(refund) && effect.charge.as_ref() == Some(charge)
}

/// Whether a fact says that this refund was granted.
fn reports_grant(fact: &Fact, charge: &ChargeId, refund: &RefundId) -> bool {
    fact.charge.as_ref() == Some(charge)
        && fact.findings.iter().any(|finding| match finding {
            Finding::Ruling(ruling) => {
                ruling.verdict == model::Verdict::Granted && ruling.id.as_ref().is_none_or(|id| id == refund)
            }
            Finding::Transfer(transfer) => {
                transfer.status == TransferStatus::Succeeded && transfer.id == *refund
            }
            Finding::Void(_) => true,
            _ => false,
        })
}
