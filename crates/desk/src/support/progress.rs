//! How far each effect has got on its way to each destination.

use std::collections::{BTreeSet, HashMap};

use model::{Effect, EffectNumber, Environment, FactId, PurchaseId, Timestamp};
use serde::Deserialize;

use crate::{
    Desk, Result,
    db::{Cbor, sql},
    effects::{Attempt, effect_id},
};

#[derive(Debug, Clone)]
pub struct Tracked {
    pub number: EffectNumber,
    /// The id that the backend sees.
    pub id: String,
    pub purchase: PurchaseId,
    pub source: String,
    pub at: Timestamp,
    pub effect: Effect,
    /// Empty if it was withheld, or if the backend reads the feed.
    pub progress: Vec<Progress>,
}

/// One effect at one destination. With nothing pending and no attempt, the destination was added later.
#[derive(Debug, Clone)]
pub struct Progress {
    pub destination: String,
    /// Oldest first.
    pub attempts: Vec<Attempt>,
    pub pending: Option<Pending>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pending {
    Queued,
    /// It failed, or waits behind an effect of its purchase that did.
    Retrying(Timestamp),
    Parked,
}

impl Progress {
    /// The first attempt that the backend accepted.
    pub fn confirmation(&self) -> Option<&Attempt> {
        self.attempts.iter().find(|attempt| attempt.problem.is_none())
    }

    /// The units that the backend could not take back.
    pub fn shortfall(&self) -> Option<i64> {
        self.attempts.iter().find_map(|attempt| attempt.receipt?.shortfall).filter(|&units| units > 0)
    }

    /// The units that its receipts add up to. A receipt that is merely repeated counts once.
    pub fn applied(&self) -> Option<i64> {
        let receipts = self.attempts.iter().filter_map(|attempt| attempt.receipt);
        let distinct = BTreeSet::from_iter(receipts.filter_map(|it| Some((it.applied?, it.balance))));
        distinct.into_iter().map(|(applied, _)| applied.saturating_abs()).reduce(i64::saturating_add)
    }
}

impl Tracked {
    /// Whether every destination has confirmed it, with nothing short and nothing over.
    pub fn applied_in_full(&self) -> bool {
        self.progress
            .iter()
            .all(|it| it.confirmation().is_some() && it.shortfall().is_none() && !self.overapplied(it))
    }

    /// Whether a destination reports moving more units than the effect asked for.
    pub fn overapplied(&self, progress: &Progress) -> bool {
        let asked = self.effect.units.as_ref().map(|units| units.amount.saturating_abs());
        progress.applied().zip(asked).is_some_and(|(applied, asked)| applied > asked)
    }
}

#[derive(Deserialize)]
struct Row {
    number: EffectNumber,
    purchase_id: PurchaseId,
    source: String,
    ordinal: u32,
    digest: Vec<u8>,
    fact_id: FactId,
    feed: Option<Environment>,
    effect: Cbor<Effect>,
}

#[derive(Deserialize)]
struct Lane {
    destination: String,
    purchase_id: PurchaseId,
    ordinal: u32,
    attempts: u32,
    due_at: Option<Timestamp>,
}

impl Lane {
    fn pending(&self, ordinal: u32) -> Option<Pending> {
        (self.ordinal <= ordinal).then_some(match self.due_at {
            None => Pending::Parked,
            Some(due) if self.attempts > 0 => Pending::Retrying(due),
            Some(_) => Pending::Queued,
        })
    }
}

impl Desk {
    /// These effects, newest first, each with its attempts.
    pub async fn track(&self, numbers: Vec<EffectNumber>) -> Result<Vec<Tracked>> {
        if numbers.is_empty() {
            return Ok(Vec::new());
        }
        let rows = sql("SELECT e.*, p.source FROM effects e JOIN purchases p ON p.id = e.purchase_id
                        WHERE e.number = ANY($1) ORDER BY e.number DESC");
        let rows: Vec<Row> = rows.bind(numbers.clone()).all(&self.db).await?;
        // The outbox is read first, so an effect that arrives meanwhile is not missing from both.
        let lanes: Vec<Lane> =
            sql("SELECT * FROM outbox WHERE destination = ANY($1) AND purchase_id = ANY($2)")
                .bind(Vec::from_iter(self.settings.destinations.keys()))
                .bind(Vec::from_iter(rows.iter().map(|row| row.purchase_id)))
                .all(&self.db)
                .await?;
        let mut attempts: HashMap<_, Vec<Attempt>> = HashMap::new();
        for attempt in self.attempts(numbers).await? {
            attempts.entry((attempt.effect_number, attempt.destination.clone())).or_default().push(attempt);
        }

        let track = |row: Row| {
            let destinations = self.settings.destinations.iter();
            let owed =
                destinations.filter(|(_, it)| row.feed.is_some_and(|feed| it.environments.contains(&feed)));
            let progress = owed.map(|(name, _)| {
                let lane =
                    lanes.iter().find(|it| it.purchase_id == row.purchase_id && it.destination == *name);
                Progress {
                    destination: name.clone(),
                    attempts: attempts.remove(&(row.number, name.clone())).unwrap_or_default(),
                    pending: lane.and_then(|lane| lane.pending(row.ordinal)),
                }
            });
            Tracked {
                progress: progress.collect(),
                number: row.number,
                id: effect_id(&row.digest),
                purchase: row.purchase_id,
                source: row.source,
                at: row.fact_id.recorded_at(),
                effect: row.effect.0,
            }
        };
        Ok(rows.into_iter().map(track).collect())
    }
}
