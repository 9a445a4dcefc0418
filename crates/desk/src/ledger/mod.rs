//! The one way in for every fact: record it, fold its purchase, and write what follows from that.

mod entry;
mod history;
mod linking;
mod projection;
mod record;
mod tallies;
mod verify;

use std::collections::{BTreeMap, HashSet};

use aws_lc_rs::digest;
use model::{Effect, EffectKind, Environment, FactId, Mode, PurchaseId};

pub(crate) use self::entry::Entry;
pub use self::{
    entry::{Scope, Subject},
    record::{EffectRow, FactRow, Record},
    tallies::Measure,
    verify::Verification,
};
use self::{projection::Projection, tallies::Tallies};
use crate::{
    Desk, Result, customers,
    db::{Cbor, Insert, Sql, Tx, insert, sql, values},
    evidence, jobs,
    lookups::LookUp,
    reviews,
};

/// Records facts and returns their purchases as they now stand.
///
/// The number of statements does not grow with the number of entries, which is what makes a batch cheap.
pub(crate) async fn record(desk: &Desk, tx: &mut Tx, mut entries: Vec<Entry>) -> Result<Vec<Record>> {
    if entries.is_empty() {
        return Ok(Vec::new());
    }
    let accounts =
        customers::intern(tx, entries.iter().filter_map(|entry| entry.account.as_deref()).collect()).await?;
    for entry in &mut entries {
        entry.fact.account = entry.account.as_ref().and_then(|account| accounts.get(account)).copied();
    }
    linking::attach_registrations(tx, &mut entries).await?;
    let mut writes = Writes::new();
    let absorbed = linking::link_charges(desk, tx, &mut entries, &mut writes.tallies).await?;

    let mut by_subject: BTreeMap<Subject, Vec<Entry>> = BTreeMap::new();
    for entry in entries {
        by_subject.entry(entry.subject.clone()).or_default().push(entry);
    }
    let mut records = open_purchases(tx, &by_subject, &mut writes.tallies).await?;
    linking::hand_over(tx, absorbed, &records).await?;

    for record in &mut records {
        let entries = by_subject.remove(&record.subject).unwrap_or_default();
        writes.apply(desk, record, entries);
    }
    writes.run(desk, tx).await?;
    Ok(records)
}

/// Loads the purchases that are known, and makes the others.
async fn open_purchases(
    tx: &mut Tx,
    by_subject: &BTreeMap<Subject, Vec<Entry>>,
    tallies: &mut Tallies,
) -> Result<Vec<Record>> {
    let mut records = Record::load_subjects(tx, &Vec::from_iter(by_subject.keys())).await?;
    let known: HashSet<&Subject> = records.iter().map(|record| &record.subject).collect();
    let new = by_subject.iter().filter(|(subject, _)| !known.contains(subject)).map(|(subject, entries)| {
        // A new row starts with its likely customer, which usually saves an update.
        let account = entries.iter().find_map(|entry| entry.fact.account);
        values![&subject.source, subject.scope, &subject.key, subject.scope.environment(), account]
    });
    let new = insert(
        "purchases (source, scope, key, environment, customer_id)",
        "RETURNING id, source, scope, key, environment, customer_id",
    )
    .rows(new);
    for record in new.all(tx).await? {
        tallies.count_purchase(&record);
        records.push(record);
    }
    // Effects are numbered in this order, so let it be the order of arrival.
    records.sort_by_cached_key(|record| {
        by_subject.get(&record.subject).and_then(|e| e.last()).map(|entry| entry.id)
    });
    Ok(records)
}

/// Everything that a batch of facts adds or changes.
struct Writes {
    facts: Insert,
    effects: Insert,
    outbox: Insert,
    heads: Vec<Sql>,
    projection: Projection,
    tallies: Tallies,
    lookups: Vec<LookUp>,
    /// The purchases that have evidence requests. Any new fact, such as their customer, can complete an answer.
    questioned: Vec<PurchaseId>,
    reviews: reviews::FollowUp,
}

impl Writes {
    fn new() -> Self {
        Self {
            facts: insert("facts (id, purchase_id, event_id, fact)", ""),
            effects: insert("effects (purchase_id, ordinal, digest, fact_id, feed, effect)", ""),
            outbox: insert("outbox (destination, purchase_id, ordinal, due_at)", "ON CONFLICT DO NOTHING"),
            heads: Vec::new(),
            projection: Projection::default(),
            tallies: Tallies::default(),
            lookups: Vec::new(),
            questioned: Vec::new(),
            reviews: reviews::FollowUp::default(),
        }
    }

    fn apply(&mut self, desk: &Desk, record: &mut Record, entries: Vec<Entry>) {
        let mut cause: Option<(FactId, Mode)> = None;
        for Entry { id, event, fact, always, .. } in entries {
            if always || !record.facts.contains(&fact) {
                self.facts.row(values![id, record.id, event, Cbor(&fact)]);
                cause = Some((id, fact.mode));
                record.facts.push(fact);
                record.fact_rows.push(FactRow { id, event });
            }
        }
        let Some((cause, mode)) = cause else { return };

        let told = record.effects.len();
        let before =
            std::mem::replace(&mut record.state, model::advance(&record.facts, &mut record.effects, mode));
        self.projection.diff(record, &before);
        self.reviews.note(desk, record, &before);
        if record.state.charges.values().any(|charge| !charge.windows.is_empty()) {
            self.questioned.push(record.id);
        }
        self.tallies.change(&record.subject, &before, &record.state);
        for (lookup, &mode) in record.state.lookups.iter().filter(|(l, _)| !before.lookups.contains_key(l)) {
            self.lookups.push(LookUp {
                purchase: record.id,
                lookup: lookup.clone(),
                mode,
                asked_at: desk.now(),
            });
        }
        let head = (record.subject.environment(&record.state), record.state.customer);
        if head != (record.environment, record.customer) {
            (record.environment, record.customer) = head;
            let update = sql("UPDATE purchases SET environment = $2, customer_id = $3 WHERE id = $1");
            self.heads.push(update.bind(record.id).bind(head.0).bind(head.1));
        }
        self.tell(desk, record, told, cause);
    }

    /// Writes the effects from ordinal `first` on, and queues them for each destination.
    fn tell(&mut self, desk: &Desk, record: &Record, first: usize, cause: FactId) {
        let mut first_released = None;
        for (ordinal, effect) in record.effects.iter().enumerate().skip(first) {
            let feed: Option<Environment> = effect.withheld.is_none().then_some(record.environment);
            let digest = effect_digest(&record.subject, effect, &record.effects[..ordinal]);
            self.effects.row(values![record.id, ordinal, digest, cause, feed, Cbor(effect)]);
            first_released = first_released.or(feed.and(Some(ordinal)));
        }
        let Some(ordinal) = first_released else { return };
        for (name, destination) in &desk.settings.destinations {
            if destination.environments.contains(&record.environment) {
                self.outbox.row(values![name, record.id, ordinal, desk.now()]);
            }
        }
    }

    async fn run(self, desk: &Desk, tx: &mut Tx) -> Result<()> {
        tx.wake.outbox |= !self.outbox.is_empty();
        for update in self.heads {
            update.run(tx).await?;
        }
        self.projection.write(tx).await?;
        self.facts.run(tx).await?;
        self.effects.run(tx).await?;
        self.outbox.run(tx).await?;
        self.tallies.write(tx).await?;
        self.reviews.queue(desk, tx).await?;
        evidence::reassess_purchases(tx, self.questioned).await?;
        jobs::ensure(tx, desk.now(), self.lookups).await
    }
}

/// An effect's id comes from what it says, not from a counter. If the database is restored from a backup
/// and the stores send everything again, the backend sees the ids that it has already applied.
fn effect_digest(subject: &Subject, effect: &Effect, earlier: &[Effect]) -> Vec<u8> {
    fn identity(effect: &Effect) -> impl PartialEq + serde::Serialize {
        let entitlement =
            effect.totals.entitlement.as_ref().filter(|_| effect.kind == EffectKind::EntitlementChanged);
        let units = effect.units.as_ref().filter(|_| effect.kind == EffectKind::BalanceCorrected);
        (effect.kind, &effect.charge, &effect.refund, effect.extent.share.of(i64::MAX), entitlement, units)
    }
    let this = identity(effect);
    let repeats = earlier.iter().filter(|other| identity(other) == this).count();
    let text = serde_json::to_vec(&(&subject.source, subject.scope, &subject.key, this, repeats))
        .expect("our types serialise");
    digest::digest(&digest::SHA256, &text).as_ref()[..16].to_vec()
}
