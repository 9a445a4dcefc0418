//! Refunds that a store decides, where the latest decision stands.

use std::collections::BTreeMap;

use super::{Sorted, each, steps};
use crate::{
    Charge, ChargeId, Extent, Fact, PromptKind, Refund, RefundId, RefundState, Ruling, Step, Verdict,
};

pub(super) fn refunds(id: &ChargeId, charge: &Charge, facts: Sorted) -> Vec<Refund> {
    // A consumption prompt means that the customer has asked for the charge's own refund.
    let requests: Vec<&Fact> = each!(facts, Prompt)
        .filter(|(_, p)| p.kind == PromptKind::Consumption)
        .map(|(fact, _)| fact)
        .collect();

    let mut by_refund: BTreeMap<Option<&RefundId>, Vec<(&Fact, &Ruling)>> = BTreeMap::new();
    if !requests.is_empty() {
        by_refund.insert(None, Vec::new());
    }
    for (fact, ruling) in each!(facts, Ruling) {
        by_refund.entry(ruling.id.as_ref()).or_default().push((fact, ruling));
    }
    by_refund
        .into_iter()
        .map(|(number, rulings)| match number {
            Some(number) => refund(number.clone(), charge, &rulings, &[]),
            None => refund(id.as_str().into(), charge, &rulings, &requests),
        })
        .collect()
}

fn refund(id: RefundId, charge: &Charge, rulings: &[(&Fact, &Ruling)], requests: &[&Fact]) -> Refund {
    let latest = |verdict| rulings.iter().rev().find(|(_, ruling)| ruling.verdict == verdict);
    let time = |verdict| latest(verdict).map(|(fact, _)| fact.at);
    let grant = latest(Verdict::Granted).map(|(_, ruling)| charge.extent(ruling.share, ruling.money));
    let last_ruled = rulings.last().map(|(fact, _)| fact.at);

    // A decline never undoes a refund, so it is not weighed against one.
    let state = if time(Verdict::Granted) > time(Verdict::Reversed) {
        RefundState::Granted
    } else if requests.last().map(|fact| fact.at) > last_ruled {
        RefundState::Requested
    } else if latest(Verdict::Reversed).is_some_and(|(_, ruling)| grant.is_some() || ruling.id.is_none()) {
        RefundState::Reversed
    } else {
        // Includes a dispute that was won without ever having been lost.
        RefundState::Declined
    };

    let stated = rulings.iter().rev().find_map(|(_, ruling)| ruling.money);
    let asked = charge.windows.last().and_then(|window| window.reason.clone());
    let decided = Refund::known_from(id, state, rulings.iter().map(|(fact, _)| *fact));
    let times = || rulings.iter().map(|(fact, _)| fact.at).chain(requests.iter().map(|fact| fact.at));
    Refund {
        money: grant.map_or(stated.or(charge.payment.price), |extent| extent.money),
        extent: grant.filter(|_| state == RefundState::Granted).unwrap_or_default(),
        reason: asked.or_else(|| rulings.iter().rev().find_map(|(_, ruling)| ruling.reason.clone())),
        started_at: times().min().unwrap_or_default(),
        updated_at: times().max().unwrap_or_default(),
        reported: reported(charge, rulings),
        ..decided
    }
}

fn reported(charge: &Charge, rulings: &[(&Fact, &Ruling)]) -> Vec<Step> {
    let mut rulings = rulings.to_vec();
    // A reversal wins a tie.
    rulings.sort_by_key(|(fact, ruling)| (fact.at, ruling.verdict));
    steps(rulings.into_iter().filter_map(|(fact, ruling)| {
        let to = match ruling.verdict {
            Verdict::Declined => return None,
            Verdict::Granted => charge.extent(ruling.share, ruling.money),
            Verdict::Reversed => Extent::default(),
        };
        Some(Step { at: fact.at, to })
    }))
}
