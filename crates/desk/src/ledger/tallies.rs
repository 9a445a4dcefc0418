//! Running totals, so that reports never scan.

use std::collections::BTreeMap;

use model::{Charge, DAY, Environment, Money, Purchase, RequestState, Timestamp, Verdict, Window, words};

use super::{Record, Scope, Subject};
use crate::{
    Result,
    db::{Tx, bind_words, insert, values},
};

words! {
    pub enum Measure {
        /// Purchases in every environment, all on day zero.
        Purchases,
        /// Charges that were announced as bought.
        Sold,
        Refunded,
        /// This and the rest count evidence requests, on the day they opened. It is open or missed.
        Unanswered,
        Answered,
        /// Left unanswered on purpose.
        Withheld,
        /// The store decided before the deadline, with no answer.
        DecidedFirst,
        GrantedAfterAnswer,
        DeclinedAfterAnswer,
        GrantedWithoutAnswer,
        DeclinedWithoutAnswer,
    }
}
bind_words!(Measure);

impl Measure {
    /// What became of an evidence request, and what the store decided if it has.
    fn of_request(window: &Window) -> impl Iterator<Item = Self> {
        let handling = match window.state() {
            RequestState::Open | RequestState::Missed => Self::Unanswered,
            RequestState::Answered => Self::Answered,
            RequestState::Withheld => Self::Withheld,
            RequestState::Decided => Self::DecidedFirst,
        };
        let outcome = window.decision.map(|(_, verdict)| match (verdict, handling) {
            (Verdict::Granted, Self::Answered) => Self::GrantedAfterAnswer,
            (Verdict::Granted, _) => Self::GrantedWithoutAnswer,
            (_, Self::Answered) => Self::DeclinedAfterAnswer,
            _ => Self::DeclinedWithoutAnswer,
        });
        std::iter::once(handling).chain(outcome)
    }
}

/// Day, source, measure, product and currency.
pub(super) type Key = (Timestamp, String, Measure, String, String);

/// Counts and thousandths to add.
#[derive(Default)]
pub(super) struct Tallies(BTreeMap<Key, (i64, i64)>);

impl Tallies {
    pub fn count_purchase(&mut self, record: &Record) {
        if record.subject.scope != Scope::Unlinked {
            let key = (
                Timestamp::default(),
                record.subject.source.clone(),
                Measure::Purchases,
                String::new(),
                String::new(),
            );
            self.0.entry(key).or_default().0 += 1;
        }
    }

    pub fn change(&mut self, subject: &Subject, before: &Purchase, after: &Purchase) {
        self.add(subject, before, after, -1);
        self.add(subject, after, before, 1);
    }

    fn add(&mut self, subject: &Subject, purchase: &Purchase, other: &Purchase, sign: i64) {
        if subject.environment(purchase) == Environment::Sandbox {
            return;
        }
        let mut add = |at: Timestamp, measure, charge: &Charge, money: Option<Money>| {
            let product = charge.payment.product.clone().unwrap_or_default();
            let currency = money.map(|money| money.currency.to_string()).unwrap_or_default();
            let (count, sum) = self
                .0
                .entry((at.floor(DAY), subject.source.clone(), measure, product, currency))
                .or_default();
            *count += sign;
            *sum = sum.saturating_add(money.map_or(0, |money| money.thousandths.saturating_mul(sign)));
        };
        for (_, charge) in purchase.charges_unlike(other) {
            if charge.bought && !charge.payment.shared {
                add(
                    charge.payment.paid_at.unwrap_or(charge.first_seen_at),
                    Measure::Sold,
                    charge,
                    charge.payment.price,
                );
            }
            for refund in charge.refunds.iter().filter(|refund| !refund.extent.is_none()) {
                add(refund.updated_at, Measure::Refunded, charge, refund.extent.money);
            }
            for window in &charge.windows {
                Measure::of_request(window)
                    .for_each(|measure| add(window.opened_at(), measure, charge, None));
            }
        }
    }

    pub fn into_rows(self) -> impl Iterator<Item = (Key, (i64, i64))> {
        self.0.into_iter().filter(|(_, sums)| *sums != (0, 0))
    }

    pub async fn write(self, tx: &mut Tx) -> Result<()> {
        insert(
            "tallies (day, source, measure, product, currency, count, thousandths)",
            "ON CONFLICT (day, source, measure, product, currency)
             DO UPDATE SET count = tallies.count + excluded.count, thousandths = tallies.thousandths + excluded.thousandths",
        )
        .rows(self.into_rows().map(|((day, source, measure, product, currency), (count, thousandths))| {
            values![day, source, measure, product, currency, count, thousandths]
        }))
        .run(tx)
        .await
    }
}
