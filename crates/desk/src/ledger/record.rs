//! Loads purchases with all that is on record about them.

use model::{
    ChargeId, CustomerId, Effect, EffectNumber, Environment, EventId, Fact, FactId, Purchase, PurchaseId,
    PurchaseKey,
};
use serde::Deserialize;

use super::{Scope, Subject, history::History};
use crate::{
    Desk, Error, Result,
    db::{Tx, sql},
};

/// Purchases as [`Record`]s. Each [`History`] comes as one value, because a row costs more than its bytes.
/// A fact with no event has a zero in its place.
pub(super) const RECORDS: &str = "SELECT p.id, p.source, p.scope, p.key, p.environment, p.customer_id,
    (SELECT CAST(string_agg(int8send(f.id) || COALESCE(int8send(f.event_id), int8send(0)) || f.fact, '') AS BYTEA)
     FROM facts f WHERE f.purchase_id = p.id) AS facts,
    (SELECT CAST(string_agg(int8send(e.number) || int8send(e.fact_id) || e.effect, '') AS BYTEA)
     FROM effects e WHERE e.purchase_id = p.id) AS effects
    FROM purchases p";

#[derive(Debug, Clone, Deserialize)]
#[serde(from = "Row")]
pub struct Record {
    pub id: PurchaseId,
    pub subject: Subject,
    pub environment: Environment,
    pub customer: Option<CustomerId>,
    /// In the order recorded.
    pub facts: Vec<Fact>,
    /// The row of each of `facts`.
    pub fact_rows: Vec<FactRow>,
    /// By ordinal.
    pub effects: Vec<Effect>,
    /// The row of each of `effects` that was loaded, as opposed to just written.
    pub effect_rows: Vec<EffectRow>,
    pub state: Purchase,
}

#[derive(Debug, Clone, Copy)]
pub struct FactRow {
    pub id: FactId,
    pub event: Option<EventId>,
}

#[derive(Debug, Clone, Copy)]
pub struct EffectRow {
    pub number: EffectNumber,
    pub cause: FactId,
}

#[derive(Deserialize)]
struct Row {
    id: PurchaseId,
    source: String,
    scope: Scope,
    key: PurchaseKey,
    environment: Environment,
    customer_id: Option<CustomerId>,
    #[serde(default)]
    facts: History<Fact>,
    #[serde(default)]
    effects: History<Effect>,
}

impl From<Row> for Record {
    fn from(Row { id, source, scope, key, environment, customer_id, facts, effects }: Row) -> Self {
        let fact_row =
            |&(id, event)| FactRow { id: FactId(id), event: (event != 0).then_some(EventId(event)) };
        let effect_row = |&(number, cause)| EffectRow { number: EffectNumber(number), cause: FactId(cause) };
        let (fact_rows, facts) = (facts.ids.iter().map(fact_row).collect(), facts.items);
        let (effect_rows, effects) = (effects.ids.iter().map(effect_row).collect(), effects.items);
        Self {
            id,
            subject: Subject { source, scope, key },
            environment,
            customer: customer_id,
            state: model::fold(&facts, &effects),
            facts,
            fact_rows,
            effects,
            effect_rows,
        }
    }
}

impl Record {
    pub(crate) async fn load(tx: &mut Tx, id: PurchaseId) -> Result<Self> {
        Self::load_all(tx, vec![id]).await?.pop().ok_or(Error::NotFound)
    }

    pub(crate) async fn load_all(tx: &mut Tx, ids: Vec<PurchaseId>) -> Result<Vec<Self>> {
        sql(format!("{RECORDS} WHERE p.id = ANY($1) ORDER BY p.id")).bind(ids).all(tx).await
    }

    /// The purchase that a charge belongs to.
    pub(crate) async fn load_charge(
        tx: &mut Tx,
        source: &str,
        environment: Environment,
        charge: &ChargeId,
    ) -> Result<Option<Self>> {
        let query = sql(format!(
            "{RECORDS} JOIN charges c ON c.purchase_id = p.id
             WHERE c.charge_id = $1 AND p.source = $2 AND p.environment = $3 ORDER BY p.id LIMIT 1"
        ));
        query.bind(charge).bind(source).bind(environment).optional(tx).await
    }

    pub(crate) async fn load_subjects(tx: &mut Tx, subjects: &[&Subject]) -> Result<Vec<Self>> {
        if subjects.is_empty() {
            return Ok(Vec::new());
        }
        let keys = Vec::from_iter(subjects.iter().map(|subject| &subject.key));
        let mut records: Vec<Self> =
            sql(format!("{RECORDS} WHERE p.key = ANY($1)")).bind(keys).all(tx).await?;
        records.retain(|record| subjects.contains(&&record.subject));
        Ok(records)
    }
}

impl Desk {
    pub async fn purchase(&self, id: PurchaseId) -> Result<Record> {
        Record::load(&mut self.db.snapshot().await?, id).await
    }

    pub async fn purchase_of_charge(
        &self,
        source: &str,
        environment: Environment,
        charge: &ChargeId,
    ) -> Result<Record> {
        Record::load_charge(&mut self.db.snapshot().await?, source, environment, charge)
            .await?
            .ok_or(Error::NotFound)
    }
}
