//! Refunds without numbers, where the largest share ever reported stands.

use super::{Docket, Sorted, each, steps};
use crate::{
    Cause, Charge, ChargeId, Decision, Fact, Mode, Money, Refund, RefundId, RefundState, Share, Step,
    Timestamp, Void,
};

/// What some of a charge's voids come to.
#[derive(Default)]
struct Total {
    share: Share,
    stated: Option<Money>,
    /// The time of the latest running total.
    counted_at: Option<Timestamp>,
}

impl Total {
    fn of<'a>(voids: impl Iterator<Item = (&'a Fact, &'a Void)>) -> Self {
        let mut total = Self::default();
        for (fact, void) in voids {
            match *void {
                Void::Whole => total.raise(Share::WHOLE, None),
                Void::SoFar { share, money } => {
                    total.raise(share, money);
                    total.counted_at = Some(fact.at);
                }
                Void::Part => {}
            }
        }
        total
    }

    fn raise(&mut self, share: Share, stated: Option<Money>) {
        (self.share, self.stated) = (self.share, self.stated).max((share, stated));
    }

    /// Whether it includes the void that a fact reports.
    fn counts(&self, fact: &Fact) -> bool {
        self.share == Share::WHOLE || Some(fact.at) <= self.counted_at
    }
}

pub(super) fn refund(
    id: &ChargeId,
    charge: &Charge,
    facts: Sorted,
    waiting: bool,
    docket: &mut Docket,
) -> Option<Refund> {
    let voids = || {
        each!(facts, Void)
            .filter(|(_, void)| !matches!(void, Void::SoFar { share, .. } if *share == Share::NONE))
    };
    voids().next()?;
    let refund_id = RefundId::from(id.as_str());
    let is_history = |fact: &Fact| fact.mode == Mode::Imported;
    let mut total = Total::of(voids());
    let mut history = Total::of(voids().filter(|(fact, _)| is_history(fact)));

    let parts = voids().filter(|(_, void)| **void == Void::Part).map(|(fact, _)| fact);
    let uncounted =
        Vec::from_iter(parts.filter(|fact| !if is_history(fact) { &history } else { &total }.counts(fact)));
    let mut state = if waiting { RefundState::Processing } else { RefundState::Declined };
    // While the size of the history is unknown, so is that of what came since.
    let mut history_unknown = false;
    for fact in uncounted {
        let about = part_name(id, fact);
        let decision = docket.decision(Cause::UnknownQuantity, &about);
        history_unknown |= decision.is_none() && is_history(fact);
        match decision {
            Some(Decision::ReleaseShare(share)) => {
                total.raise(share, None);
                if is_history(fact) {
                    history.raise(share, None);
                }
            }
            Some(_) => {}
            None if waiting => continue,
            None => state = RefundState::Held,
        }
        let choices = vec![Decision::ReleaseShare(Share::WHOLE), Decision::Dismiss];
        let review = docket.raise(Cause::UnknownQuantity, about, fact, choices);
        review.refund = Some(refund_id.clone());
        review.expected = charge.payment.price;
    }

    let mut refund = Refund::known_from(refund_id, state, voids().map(|(fact, _)| fact));
    refund.reported = reported(id, charge, voids(), docket);
    if total.share > Share::NONE {
        let extent = charge.extent(total.share, total.stated);
        refund.money = extent.money;
        (refund.state, refund.extent) =
            if history_unknown { (RefundState::Held, refund.extent) } else { (RefundState::Granted, extent) };
    }
    if history.share > Share::NONE {
        let all_history = history.share == total.share;
        refund.history =
            if all_history { refund.extent } else { charge.extent(history.share, history.stated) };
        // A notification of a later void is no delivery of the imported ones.
        refund.notified_live = voids().any(|(fact, _)| {
            fact.is_live_notification() && (history.counts(fact) || (all_history && total.counts(fact)))
        });
    }
    Some(refund)
}

fn part_name(charge: &ChargeId, fact: &Fact) -> String {
    format!("{charge}:{}", fact.at.millis())
}

fn reported<'a>(
    id: &ChargeId,
    charge: &Charge,
    voids: impl Iterator<Item = (&'a Fact, &'a Void)>,
    docket: &Docket,
) -> Vec<Step> {
    let (mut total, mut unsized_since) = (Total::default(), None);
    steps(voids.filter_map(|(fact, void)| {
        let (share, stated) = match *void {
            Void::Whole => (Share::WHOLE, None),
            Void::SoFar { share, money } => (share, money),
            Void::Part => match docket.decision(Cause::UnknownQuantity, part_name(id, fact)) {
                Some(Decision::ReleaseShare(share)) => (share, None),
                _ => {
                    unsized_since.get_or_insert(fact.at);
                    return None;
                }
            },
        };
        // A running total is dated when it was asked for, but the money moved with the void that it sizes.
        let since = unsized_since.take_if(|_| share > total.share);
        let at = since.filter(|_| matches!(void, Void::SoFar { .. })).unwrap_or(fact.at);
        total.raise(share, stated);
        Some(Step { at, to: charge.extent(total.share, total.stated) })
    }))
}
