//! From the set of facts about a purchase to its state, and from there to the effects owed.

mod docket;
mod entitlement;
mod owed;
mod rulings;
mod soundness;
mod told;
mod transfers;
mod voids;
mod windows;

use std::collections::{BTreeMap, BTreeSet};

pub use self::soundness::first_unsound;
use self::{docket::Docket, told::Told};
use crate::{
    Cause, Charge, ChargeId, Decision, Effect, Extent, Fact, Finding, Lookup, Mode, Money, Payment, Purchase,
    Refund, RefundId, RefundState, Share, Step,
};

/// The state of a purchase. `told` matters only to held refunds and withheld effects.
pub fn fold(facts: &[Fact], told: &[Effect]) -> Purchase {
    let (purchase, docket) = from_facts(facts);
    Told::new(told).reflect(purchase, docket)
}

/// As [`fold`], after appending to `told` the effects that are owed. `mode` is that of their cause.
pub fn advance(facts: &[Fact], told: &mut Vec<Effect>, mode: Mode) -> Purchase {
    let (purchase, docket) = from_facts(facts);
    let owed = owed::effects(&purchase, &docket, Told::new(told), mode);
    told.extend(owed);
    Told::new(told).reflect(purchase, docket)
}

/// Facts in the one order that does not depend on how they arrived.
#[derive(Clone, Copy)]
struct Sorted<'a>(&'a [&'a Fact]);

impl<'a> Sorted<'a> {
    fn findings(self) -> impl DoubleEndedIterator<Item = (&'a Fact, &'a Finding)> {
        self.0.iter().flat_map(|&fact| fact.findings.iter().map(move |finding| (fact, finding)))
    }

    fn has(self, wanted: &Finding) -> bool {
        self.findings().any(|(_, finding)| finding == wanted)
    }
}

/// The findings of one variant, each with its fact, oldest first.
macro_rules! each {
    ($facts:expr, $variant:ident) => {
        $facts.findings().filter_map(|(fact, finding)| match finding {
            $crate::Finding::$variant(found) => Some((fact, found)),
            _ => None,
        })
    };
}
use each;

fn from_facts(facts: &[Fact]) -> (Purchase, Docket<'_>) {
    let mut sorted: Vec<&Fact> = facts.iter().collect();
    sorted.sort_unstable();
    sorted.dedup();
    let mut docket = Docket::new(facts);
    let facts = Sorted(&sorted);

    let mut purchase = Purchase {
        test: facts.has(&Finding::TestPurchase),
        mode: facts.0.iter().map(|fact| fact.mode).min().unwrap_or_default(),
        lookups: pending_lookups(facts),
        corrections: each!(facts, Correction).map(|(_, correction)| correction.clone()).collect(),
        bought_without_charge: facts
            .findings()
            .any(|(fact, finding)| fact.charge.is_none() && *finding == Finding::Bought),
        ..Purchase::default()
    };
    purchase.corrections.sort();
    find_customer(&mut purchase, facts, &mut docket);

    let mut by_charge = Vec::from_iter(facts.0.iter().copied().filter(|fact| fact.charge.is_some()));
    by_charge.sort_by_key(|fact| &fact.charge);
    let charges = by_charge.chunk_by(|a, b| a.charge == b.charge).filter_map(|facts| {
        let id = facts[0].charge.as_ref()?;
        Some((id.clone(), charge(id, Sorted(facts), &purchase, &mut docket)))
    });
    purchase.charges = charges.collect();
    entitlement::derive(&mut purchase, facts);
    raise_notices(facts, &mut docket);
    (purchase, docket)
}

fn pending_lookups(facts: Sorted) -> BTreeMap<Lookup, Mode> {
    let ended: BTreeSet<&Lookup> = each!(facts, LookupEnded).map(|(_, lookup)| lookup).collect();
    each!(facts, LookupNeeded)
        .filter(|(_, lookup)| !ended.contains(lookup))
        .map(|(fact, lookup)| (lookup.clone(), fact.mode))
        .collect()
}

/// The merchant's claim outranks the store's token, which an app may change from one charge to the next.
fn find_customer(purchase: &mut Purchase, facts: Sorted, docket: &mut Docket) {
    let mut latest = None;
    for (fact, &customer) in each!(facts, Claimed) {
        if !purchase.claims.contains(&customer) {
            purchase.claims.push(customer);
            latest = Some(fact);
        }
    }
    purchase.customer =
        purchase.claims.first().copied().or_else(|| facts.0.iter().rev().find_map(|f| f.account));

    if let Some(fact) = latest.filter(|_| purchase.claims.len() > 1) {
        let choices = purchase.claims.iter().map(|&customer| Decision::AssignTo(customer)).collect();
        let claims = purchase.claims.len();
        let decision = docket.raise(Cause::TwoCustomers, claims, fact, choices).decision;
        purchase.frozen = !matches!(decision, Some(Decision::AssignTo(_)));
        // A further claim takes nothing from whomever staff chose before it.
        let assigned =
            (2..=claims).rev().find_map(|claims| match docket.decision(Cause::TwoCustomers, claims) {
                Some(Decision::AssignTo(customer)) => Some(customer),
                _ => None,
            });
        purchase.customer = assigned.or(purchase.customer);
    }
}

fn charge(id: &ChargeId, facts: Sorted, purchase: &Purchase, docket: &mut Docket) -> Charge {
    let own_account =
        facts.0.iter().rev().find_map(|fact| fact.account).filter(|_| purchase.claims.is_empty());
    let announced = facts.findings().filter(|(_, it)| matches!(it, Finding::Bought | Finding::Renewed));
    let bought_in = announced.map(|(fact, _)| fact.mode).min();
    let mut charge = Charge {
        payment: merged_payment(facts),
        customer: own_account.or(purchase.customer),
        first_seen_at: facts.0[0].at,
        bought: bought_in.is_some(),
        bought_in: bought_in.unwrap_or_default(),
        renewal: facts.has(&Finding::Renewed),
        refunds: Vec::new(),
        windows: windows::derive(facts),
    };
    let waiting = !purchase.lookups.is_empty();
    let mut refunds = rulings::refunds(id, &charge, facts);
    refunds.extend(voids::refund(id, &charge, facts, waiting, docket));
    refunds.extend(transfers::refunds(id, &charge, facts, waiting, docket));
    charge.refunds = refunds;
    charge
}

/// Later details win. Units are the exception: what was credited first is what a refund takes back.
fn merged_payment(facts: Sorted) -> Payment {
    each!(facts, Payment).fold(Payment::default(), |earlier, (_, later)| {
        let later = later.clone();
        Payment {
            product: later.product.or(earlier.product),
            kind: later.kind.or(earlier.kind),
            quantity: later.quantity.or(earlier.quantity),
            price: later.price.or(earlier.price),
            paid_at: later.paid_at.or(earlier.paid_at),
            expires_at: later.expires_at.or(earlier.expires_at),
            store_id: later.store_id.or(earlier.store_id),
            units: earlier.units.or(later.units),
            shared: later.shared || earlier.shared,
            advanced_commerce: later.advanced_commerce || earlier.advanced_commerce,
        }
    })
}

/// Reviews that hold nothing up and only need someone's attention.
fn raise_notices(facts: Sorted, docket: &mut Docket) {
    for (fact, finding) in facts.findings() {
        let (cause, about, detail) = match finding {
            Finding::Shortfall { effect, units } => (Cause::Shortfall, effect.to_string(), units.to_string()),
            Finding::Puzzle(what) => (Cause::Puzzling, format!("{}:{what}", fact.at.millis()), what.clone()),
            _ => continue,
        };
        docket.raise(cause, about, fact, vec![Decision::Acknowledge]).detail = Some(detail);
    }
}

impl Refund {
    /// A refund known from `facts`, oldest first, with nothing in effect yet.
    fn known_from<'a>(id: RefundId, state: RefundState, facts: impl IntoIterator<Item = &'a Fact>) -> Self {
        let facts: Vec<&Fact> = facts.into_iter().collect();
        Self {
            id,
            state,
            money: None,
            extent: Extent::default(),
            unpaid: false,
            numbered: false,
            store_id: None,
            payee: None,
            reason: None,
            started_at: facts.iter().map(|fact| fact.at).min().unwrap_or_default(),
            updated_at: facts.iter().map(|fact| fact.at).max().unwrap_or_default(),
            notified_live: facts.iter().any(|fact| fact.is_live_notification()),
            mode: facts.iter().map(|fact| fact.mode).min().unwrap_or_default(),
            history: Extent::default(),
            reported: Vec::new(),
        }
    }
}

/// Keeps the reports that change the share. One that repeats the share can only correct the amount.
fn steps(reports: impl IntoIterator<Item = Step>) -> Vec<Step> {
    let mut steps: Vec<Step> = Vec::new();
    for report in reports {
        match steps.last_mut() {
            Some(last) if last.to.share == report.to.share => last.to = report.to,
            None if report.to.is_none() => {}
            _ => steps.push(report),
        }
    }
    steps
}

impl Charge {
    /// `share` of this charge. The money is pro rata unless the store has `stated` it.
    fn extent(&self, share: Share, stated: Option<Money>) -> Extent {
        Extent {
            share,
            money: stated.or(self.payment.price.map(|price| price.share(share))),
            units: self.units().map(|units| share.of(units.amount)),
        }
    }
}
