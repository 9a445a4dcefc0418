//! Numbered refunds, where statuses have a precedence and doubts go to a person.

use std::collections::{BTreeMap, BTreeSet};

use super::{Docket, Sorted, each};
use crate::{
    Cause, Charge, ChargeId, Decision, Expected, Extent, Fact, Money, Origin, Payee, Proof, Refund, RefundId,
    RefundState, Review, Share, Step, Transfer, TransferStatus as Status,
};

pub(super) fn refunds(
    id: &ChargeId,
    charge: &Charge,
    facts: Sorted,
    waiting: bool,
    docket: &mut Docket,
) -> Vec<Refund> {
    let mut registered: BTreeMap<&RefundId, (&Expected, &Fact)> = BTreeMap::new();
    for (fact, expected) in each!(facts, Expected) {
        let standing = registered.entry(&expected.id).or_insert((expected, fact));
        if expected > standing.0 {
            *standing = (expected, fact);
        }
    }
    let mut reported: BTreeMap<&RefundId, Vec<(&Fact, &Transfer)>> = BTreeMap::new();
    for (fact, transfer) in each!(facts, Transfer) {
        reported.entry(&transfer.id).or_default().push((fact, transfer));
    }

    let cases: Vec<Case> = reported
        .into_iter()
        .map(|(number, reports)| Case { charge: id, number, reports, registered: registered.remove(number) })
        .collect();
    let mut refunds: Vec<Refund> = cases.iter().map(|case| case.refund(waiting, docket)).collect();

    let totals = each!(facts, Transfer).filter_map(|(_, transfer)| transfer.order_total);
    if let Some(order) = charge.payment.price.or(totals.min()) {
        hold_excess(order, &cases, &mut refunds, docket);
    }

    let silent = registered.into_values().filter(|(expected, _)| expected.charge == *id);
    refunds.extend(silent.map(|(expected, fact)| Refund {
        money: Some(expected.money),
        numbered: true,
        ..Refund::known_from(expected.id.clone(), RefundState::Requested, [fact])
    }));
    refunds
}

/// Holds every undecided refund of an order while together they come to more than was paid.
fn hold_excess(order: Money, cases: &[Case], refunds: &mut [Refund], docket: &mut Docket) {
    let dismissed =
        |refund: &Refund| docket.decision(Cause::ExceedsOrder, &refund.id) == Some(Decision::Dismiss);
    let counted = refunds.iter().filter(|refund| refund.state == RefundState::Granted && !dismissed(refund));
    let exceeded = Money::sum(counted.map(|refund| refund.money))
        .and_then(|sum| order.checked_sub(sum))
        .is_some_and(|left| left.thousandths < 0);

    for (case, refund) in cases.iter().zip(refunds).filter(|(_, refund)| refund.state == RefundState::Granted)
    {
        if let Some(state) = case.hold(Cause::ExceedsOrder, exceeded, Some(order), docket) {
            (refund.state, refund.extent) = (state, Extent::default());
        }
    }
}

/// Everything known about one refund number.
struct Case<'a> {
    charge: &'a ChargeId,
    number: &'a RefundId,
    /// Oldest first, and never empty.
    reports: Vec<(&'a Fact, &'a Transfer)>,
    registered: Option<(&'a Expected, &'a Fact)>,
}

impl Case<'_> {
    fn refund(&self, waiting: bool, docket: &mut Docket) -> Refund {
        let mut money = self.queried().unwrap_or(self.reports[0].1).money;
        let state = self.state(&mut money, waiting, docket);
        let facts = self.reports.iter().map(|(fact, _)| *fact).chain(self.registered.map(|(_, fact)| fact));
        let paid = Extent { share: Share::WHOLE, money: Some(money), units: None };
        Refund {
            money: Some(money),
            extent: if state == RefundState::Granted { paid } else { Extent::default() },
            reported: self.reported(paid, state, docket),
            unpaid: matches!(state, RefundState::Closed | RefundState::Reversed),
            numbered: true,
            store_id: self.transfers().rev().find_map(|transfer| transfer.store_id.clone()),
            payee: self.payee(),
            reason: self.transfers().rev().find_map(|transfer| transfer.reason.clone()),
            ..Refund::known_from(self.number.clone(), state, facts)
        }
    }

    fn reported(&self, paid: Extent, state: RefundState, docket: &Docket) -> Vec<Step> {
        let first = |statuses: &[Status]| {
            let reports = self.reports.iter().filter(|(_, transfer)| statuses.contains(&transfer.status));
            // An answer to a query may not say when the status changed.
            reports.map(|(fact, _)| (fact.origin == Origin::Lookup, fact.at)).min().map(|(_, at)| at)
        };
        // The store's success may be that of a payout to the merchant.
        let vouched_at = docket.decided_at(Cause::Abnormal, self.number, Decision::CustomerPaid);
        let Some(paid_at) = vouched_at.or_else(|| first(&[Status::Succeeded])) else { return Vec::new() };
        let undone_at =
            first(&[Status::Cancelled, Status::Failed]).filter(|_| state == RefundState::Reversed);
        let undone = undone_at.map(|at| Step { at: at.max(paid_at), to: Extent::default() });
        [Step { at: paid_at, to: paid }].into_iter().chain(undone).collect()
    }

    /// Settles contradictions first, then what became of the money, then whether the report may act.
    fn state(&self, money: &mut Money, waiting: bool, docket: &mut Docket) -> RefundState {
        let mut status = self.status();
        // A person who has settled a contradiction has looked at the whole refund.
        let mut vouched = false;

        let figures: BTreeSet<_> = self.transfers().map(|t| (t.money, t.order_total)).collect();
        if figures.len() > 1 && self.queried().is_none() {
            let choices = self.amounts().into_iter().map(Decision::ReleaseAmount).chain([Decision::Dismiss]);
            match self.raise(Cause::TwoAmounts, choices.collect(), docket).decision {
                Some(Decision::ReleaseAmount(chosen)) => (*money, vouched) = (chosen, true),
                Some(_) => return RefundState::Declined,
                None => return RefundState::Held,
            }
        }
        if status == Status::Succeeded && self.has(Status::Closed) && self.queried_outcome().is_none() {
            let choices = vec![Decision::CustomerPaid, Decision::NotPaid];
            match self.raise(Cause::TwoOutcomes, choices, docket).decision {
                Some(Decision::CustomerPaid) => return RefundState::Granted,
                Some(_) => (status, vouched) = (Status::Closed, true),
                None => return RefundState::Held,
            }
        }

        let returned = status == Status::Succeeded && self.payee() == Some(Payee::Merchant);
        let standing = docket.decision(Cause::Abnormal, self.number);
        if status == Status::Abnormal || returned || standing == Some(Decision::CustomerPaid) {
            let returned = returned || standing == Some(Decision::ReturnedToMerchant);
            let cause = if returned { Cause::ReturnedToMerchant } else { Cause::Abnormal };
            let choices = vec![Decision::CustomerPaid, Decision::ReturnedToMerchant, Decision::NotPaid];
            return match self.raise(cause, choices, docket).decision {
                Some(Decision::CustomerPaid) => RefundState::Granted,
                Some(Decision::NotPaid) => RefundState::Closed,
                _ => RefundState::Abnormal,
            };
        }

        let outcome = match status {
            Status::Processing | Status::Abnormal => return RefundState::Processing,
            Status::Succeeded => RefundState::Granted,
            Status::Closed => RefundState::Closed,
            Status::Cancelled | Status::Failed => {
                let undone = self.has(Status::Succeeded);
                if undone || status == Status::Failed {
                    self.raise(Cause::Failed, vec![Decision::Acknowledge], docket);
                }
                if undone { RefundState::Reversed } else { RefundState::Closed }
            }
        };
        if vouched { outcome } else { self.doubt(status, *money, waiting, docket).unwrap_or(outcome) }
    }

    /// The state of a refund whose report may not act yet.
    fn doubt(&self, status: Status, money: Money, waiting: bool, docket: &mut Docket) -> Option<RefundState> {
        let proof = self.transfers().filter(|t| t.status == status).map(|t| t.proof).min()?;
        let unconfirmed = proof == Proof::Confirmation;
        if unconfirmed && waiting {
            return Some(RefundState::Processing);
        }
        let expected = self.registered.map(|(expected, _)| expected);
        let differs = expected.is_some_and(|e| e.money != money || e.charge != *self.charge);
        // Releasing an unconfirmed refund also answers for its missing registration.
        let released = docket.decision(Cause::Unconfirmed, self.number) == Some(Decision::Release);
        let unregistered = proof == Proof::Registration && expected.is_none() && !released;

        let expected = expected.map(|expected| expected.money);
        self.hold(Cause::DiffersFromRegistration, differs, expected, docket)
            .or_else(|| self.hold(Cause::Unconfirmed, unconfirmed, expected, docket))
            .or_else(|| self.hold(Cause::Unregistered, unregistered, None, docket))
    }

    /// Asks "release or dismiss?" if the doubt `applies`. A dismissal outlasts the doubt: the agent may
    /// have dealt with the refund by hand, and acting now would act twice.
    fn hold(
        &self,
        cause: Cause,
        applies: bool,
        expected: Option<Money>,
        docket: &mut Docket,
    ) -> Option<RefundState> {
        if !applies && docket.decision(cause, self.number) != Some(Decision::Dismiss) {
            return None;
        }
        let review = self.raise(cause, vec![Decision::Release, Decision::Dismiss], docket);
        review.expected = expected;
        match review.decision {
            Some(Decision::Release) => None,
            Some(_) => Some(RefundState::Declined),
            None => Some(RefundState::Held),
        }
    }

    fn raise<'d>(&self, cause: Cause, choices: Vec<Decision>, docket: &'d mut Docket) -> &'d mut Review {
        let review = docket.raise(cause, self.number, self.reports[0].0, choices);
        review.refund = Some(self.number.clone());
        review.reported = self.amounts();
        if let Some((expected, _)) = self.registered {
            review.expected = Some(expected.money);
            review.detail = (expected.charge != *self.charge).then(|| expected.charge.to_string());
        }
        review
    }

    fn status(&self) -> Status {
        let highest = self.transfers().map(|transfer| transfer.status).max().unwrap_or(Status::Processing);
        match self.queried_outcome() {
            Some(queried) if highest <= Status::Succeeded => queried.status,
            _ => highest,
        }
    }

    fn payee(&self) -> Option<Payee> {
        let reported = self.transfers().filter(|t| t.status == Status::Succeeded).filter_map(|t| t.payee);
        let stated = self.queried_outcome().and_then(|transfer| transfer.payee).or(reported.max());
        // Money that was on its way to the merchant stays theirs unless the store names the customer.
        let returning = self.queries().any(|transfer| transfer.payee == Some(Payee::Merchant));
        if returning && matches!(stated, None | Some(Payee::Other)) { Some(Payee::Merchant) } else { stated }
    }

    fn amounts(&self) -> Vec<Money> {
        self.transfers().map(|transfer| transfer.money).collect::<BTreeSet<_>>().into_iter().collect()
    }

    fn has(&self, status: Status) -> bool {
        self.transfers().any(|transfer| transfer.status == status)
    }

    fn transfers(&self) -> impl DoubleEndedIterator<Item = &Transfer> {
        self.reports.iter().map(|(_, transfer)| *transfer)
    }

    /// The store's answers when asked, newest first. They outrank whatever it has pushed.
    fn queries(&self) -> impl Iterator<Item = &Transfer> {
        self.reports.iter().rev().filter(|(fact, _)| fact.origin == Origin::Lookup).map(|(_, t)| *t)
    }

    fn queried(&self) -> Option<&Transfer> {
        self.queries().next()
    }

    fn queried_outcome(&self) -> Option<&Transfer> {
        self.queries().find(|transfer| transfer.status >= Status::Closed)
    }
}
