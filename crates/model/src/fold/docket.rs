//! Collects the reviews that a fold raises, and pairs each with the decision on record.

use std::{collections::BTreeMap, fmt::Display};

use crate::{Cause, Decided, Decision, Fact, Finding, RefundId, Review, ReviewKey, Timestamp};

pub(super) struct Docket<'a> {
    latest: BTreeMap<&'a ReviewKey, (&'a Decided, Timestamp)>,
    reviews: BTreeMap<ReviewKey, Review>,
}

impl<'a> Docket<'a> {
    pub fn new(facts: &'a [Fact]) -> Self {
        let mut latest = BTreeMap::new();
        for (fact, finding) in facts.iter().flat_map(|fact| fact.findings.iter().map(move |it| (fact, it))) {
            if let Finding::Decided(decided) = finding {
                let standing = latest.entry(&decided.review).or_insert((decided, fact.at));
                *standing = (decided, fact.at).max(*standing);
            }
        }
        Self { latest, reviews: BTreeMap::new() }
    }

    /// The standing decision on a review, whether or not anything still raises it.
    pub fn decision(&self, cause: Cause, about: impl Display) -> Option<Decision> {
        self.latest.get(&key(cause, about)).map(|(decided, _)| decided.decision)
    }

    /// When `decision` was made, if it is the one that stands.
    pub fn decided_at(&self, cause: Cause, about: impl Display, decision: Decision) -> Option<Timestamp> {
        let &(decided, at) = self.latest.get(&key(cause, about))?;
        (decided.decision == decision).then_some(at)
    }

    /// Whether a person has decided anything about this refund.
    pub fn is_decided(&self, refund: &RefundId) -> bool {
        self.reviews
            .values()
            .any(|review| review.refund.as_ref() == Some(refund) && review.decision.is_some())
    }

    /// Raises a review because of `fact`. `about` tells it from others of its cause.
    pub fn raise(
        &mut self,
        cause: Cause,
        about: impl Display,
        fact: &Fact,
        choices: Vec<Decision>,
    ) -> &mut Review {
        let review = self.raise_at(cause, about, fact.at, choices);
        review.charge.clone_from(&fact.charge);
        review
    }

    pub fn raise_at(
        &mut self,
        cause: Cause,
        about: impl Display,
        raised_at: Timestamp,
        choices: Vec<Decision>,
    ) -> &mut Review {
        let key = key(cause, about);
        let decided = self.latest.get(&key).map(|(decided, _)| decided);
        self.reviews.entry(key.clone()).or_insert(Review {
            key,
            cause,
            charge: None,
            refund: None,
            reported: Vec::new(),
            expected: None,
            detail: None,
            choices,
            decision: decided.map(|decided| decided.decision),
            rounds: decided.map_or(0, |decided| decided.round + 1),
            raised_at,
        })
    }

    pub fn into_reviews(self) -> Vec<Review> {
        self.reviews.into_values().collect()
    }
}

fn key(cause: Cause, about: impl Display) -> ReviewKey {
    // Returning the money to the merchant continues the abnormal refund's review.
    let cause = if cause == Cause::ReturnedToMerchant { Cause::Abnormal } else { cause };
    format!("{cause}:{about}").into()
}
