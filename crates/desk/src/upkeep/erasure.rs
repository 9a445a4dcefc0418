//! Erases one customer's personal data. The money's record stays, tied to a row that no longer names anyone.

use std::collections::BTreeSet;

use model::{CustomerId, DeliveryId, EventId, Fact, FactId, Finding, PurchaseId};
use serde::Serialize;
use tokio::sync::Mutex;

use crate::{
    Desk, Error, Result,
    audit::Action,
    customers,
    db::{Cbor, Tx, sql},
    evidence,
    ledger::Record,
};

const FACTS_PER_PAGE: usize = 2000;
const PAGE: usize = 200;
/// An erasure reads whole tables, and several at once would leave no connection for anything else.
static ONE_AT_A_TIME: Mutex<()> = Mutex::const_new(());

/// Each takes the customer's rows.
const BY_CUSTOMER: [&str; 3] = [
    "UPDATE customers SET external_id = NULL WHERE id = ANY($1)",
    "DELETE FROM consents WHERE customer_id = ANY($1)",
    "DELETE FROM customer_notes WHERE customer_id = ANY($1)",
];

/// Each takes the customer's charges, and their source.
const BY_CHARGE: [&str; 2] = [
    "DELETE FROM consents WHERE charge_id = ANY($1) AND source = $2",
    "DELETE FROM usages WHERE charge_id = ANY($1) AND source = $2",
];

/// Takes the purchases that have ever named the customer.
const THEIR_REVIEWS: &str = "review_id IN (SELECT id FROM reviews WHERE purchase_id = ANY($1))";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct Erased {
    /// The customer's id and its aliases.
    pub ids: usize,
    /// Purchases that no longer name a customer.
    pub purchases: usize,
    /// Raw bodies of events and of rejected deliveries.
    pub bodies: u64,
}

/// The bodies to erase that no fact leads to.
#[derive(Default)]
struct Strays {
    events: Vec<EventId>,
    rejections: Vec<DeliveryId>,
    /// One was seen to name the customer. The others merely could not be searched.
    named: bool,
}

impl Desk {
    /// `id` is the merchant's own id or any alias. The searching is done before the write lock is taken.
    pub async fn erase_customer(&self, id: &str, actor: &str) -> Result<Erased> {
        let id = customers::checked_id("the customer id", id)?;
        let _turn = ONE_AT_A_TIME.lock().await;
        let customer = customers::resolve(&self.db, id).await?;
        let family = sql("SELECT id, external_id FROM customers
                          WHERE (id = $1 OR alias_of = $1) AND external_id IS NOT NULL");
        let family: Vec<(CustomerId, String)> = family.bind(customer).all(&self.db).await?;
        let (rows, ids): (Vec<_>, Vec<_>) = family.into_iter().unzip();
        // Someone who has no row can still be named in a body that was rejected or not understood.
        let ids = Vec::from_iter(ids.iter().map(String::as_str).chain([id]));
        let strays = self.strays(&ids).await?;
        if customer.is_none() && !strays.named {
            return Err(Error::NotFound);
        }
        let (mut purchases, events): (Vec<_>, Vec<_>) = self.facts_naming(&rows).await?.into_iter().unzip();
        let mut events = BTreeSet::from_iter(events.into_iter().flatten().chain(strays.events));

        let mut tx = self.db.write().await?;
        let owned = sql("SELECT id FROM purchases WHERE customer_id = ANY($1)").bind(rows.clone());
        let owned: Vec<PurchaseId> = owned.all(&mut tx).await?;
        purchases.extend(&owned);
        for record in Record::load_all(&mut tx, purchases.clone()).await? {
            if owned.contains(&record.id) {
                events.extend(record.fact_rows.iter().filter_map(|row| row.event));
            }
            erase_statements(&mut tx, &record, &rows).await?;
            blank_notes(&mut tx, &record).await?;
        }
        erase_review_work(&mut tx, &purchases, actor).await?;
        for statement in BY_CUSTOMER {
            sql(statement).bind(rows.clone()).run(&mut tx).await?;
        }
        // An answer that was waiting to go out has just lost its consent.
        evidence::reassess_purchases(&mut tx, purchases).await?;
        let accepted = sql("DELETE FROM bodies WHERE event_id = ANY($1)");
        let rejected =
            sql("UPDATE rejections SET body = $2, whole = FALSE WHERE delivery_id = ANY($1) AND body <> $2");
        let bodies = accepted.bind(Vec::from_iter(events)).run(&mut tx).await?
            + rejected.bind(strays.rejections).bind(Vec::<u8>::new()).run(&mut tx).await?;

        let subject = customer.map_or("/deliveries".to_owned(), |customer| format!("/customers/{customer}"));
        Action { actor, action: "customer.erased", subject, detail: "" }.log(&mut tx, self.now()).await?;
        tx.commit().await?;
        Ok(Erased { ids: rows.len(), purchases: owned.len(), bodies })
    }

    /// Also finds purchases that have passed to someone else, or were claimed in vain. An erasure is rare
    /// enough to read every fact, where an index would cost each delivery.
    async fn facts_naming(&self, rows: &[CustomerId]) -> Result<Vec<(PurchaseId, Option<EventId>)>> {
        if rows.is_empty() {
            return Ok(Vec::new());
        }
        let names_them = |fact: &Fact| {
            let names = |&row| fact.account == Some(row) || fact.findings.contains(&Finding::Claimed(row));
            rows.iter().any(names)
        };
        let (mut found, mut after) = (Vec::new(), FactId(0));
        loop {
            let page =
                sql("SELECT id, purchase_id, event_id, fact FROM facts WHERE id > $1 ORDER BY id LIMIT $2");
            let page: Vec<(FactId, PurchaseId, Option<EventId>, Cbor<Fact>)> =
                page.bind(after).bind(FACTS_PER_PAGE).all(&self.db).await?;
            let Some(&(last, ..)) = page.last() else { return Ok(found) };
            after = last;
            let theirs = page.iter().filter(|(.., Cbor(fact))| names_them(fact));
            found.extend(theirs.map(|&(_, purchase, event, _)| (purchase, event)));
        }
    }

    /// Searches the events that led to no fact of their own, and the rejected deliveries.
    async fn strays(&self, ids: &[&str]) -> Result<Strays> {
        let mut strays = Strays::default();
        let mut is_suspect = |holds: Option<bool>| {
            strays.named |= holds == Some(true);
            holds != Some(false)
        };

        let mut after = EventId(0);
        loop {
            let page = sql("SELECT id, source FROM events e JOIN bodies b ON b.event_id = e.id WHERE id > $1
                            AND NOT EXISTS (SELECT 1 FROM facts f WHERE f.id = e.id) ORDER BY id LIMIT $2");
            let page: Vec<(EventId, String)> = page.bind(after).bind(PAGE).all(&self.db).await?;
            let Some(&(last, _)) = page.last() else { break };
            after = last;
            for (event, source) in page {
                if self.body(event).await?.is_some_and(|body| is_suspect(self.holds(&source, &body, ids))) {
                    strays.events.push(event);
                }
            }
        }

        let mut after = DeliveryId(0);
        loop {
            let page = sql("SELECT d.id, d.source, r.body, r.whole FROM rejections r JOIN deliveries d ON d.id = r.delivery_id
                            WHERE r.delivery_id > $1 ORDER BY r.delivery_id LIMIT $2");
            let page: Vec<(DeliveryId, String, Vec<u8>, bool)> =
                page.bind(after).bind(PAGE).all(&self.db).await?;
            let Some(&(last, ..)) = page.last() else { return Ok(strays) };
            after = last;
            for (delivery, source, body, whole) in page {
                // A body that was cut short cannot be decoded. It could never be recovered either.
                if is_suspect(if whole { self.holds(&source, &body, ids) } else { None }) {
                    strays.rejections.push(delivery);
                }
            }
        }
    }

    /// Whether a body, raw or decoded, has one of `ids` as a whole string. `None` if its source has left the
    /// configuration, and so cannot decode it.
    fn holds(&self, source: &str, body: &[u8], ids: &[&str]) -> Option<bool> {
        let decoded = self.sources().get(source)?.provider.decode(body).unwrap_or_default();
        let text = format!("{decoded} {}", String::from_utf8_lossy(body)).to_lowercase();
        Some(ids.iter().any(|id| text.contains(&serde_json::Value::from(id.to_lowercase()).to_string())))
    }
}

/// Charge by charge, since an app can change the customer from one period of a subscription to the next.
async fn erase_statements(tx: &mut Tx, record: &Record, rows: &[CustomerId]) -> Result<()> {
    let charges = record.state.charges.iter();
    let theirs = charges.filter(|(_, charge)| charge.customer.is_some_and(|row| rows.contains(&row)));
    let theirs = Vec::from_iter(theirs.map(|(id, _)| id));
    for statement in BY_CHARGE {
        sql(statement).bind(theirs.clone()).bind(&record.subject.source).run(tx).await?;
    }
    Ok(())
}

/// The one edit that a fact can undergo: the fold never reads a note.
async fn blank_notes(tx: &mut Tx, record: &Record) -> Result<()> {
    for (fact, row) in record.facts.iter().zip(&record.fact_rows) {
        let mut blanked = fact.clone();
        for finding in &mut blanked.findings {
            match finding {
                Finding::Decided(decided) => decided.note.clear(),
                Finding::Correction(correction) => correction.note.clear(),
                _ => {}
            }
        }
        if blanked != *fact {
            sql("UPDATE facts SET fact = $2 WHERE id = $1").bind(row.id).bind(Cbor(blanked)).run(tx).await?;
        }
    }
    Ok(())
}

/// A payout that nobody has approved is cancelled, or it would keep the card. Its review stays open.
async fn erase_review_work(tx: &mut Tx, purchases: &[PurchaseId], actor: &str) -> Result<()> {
    let theirs = |statement: &str| sql(format!("{statement} {THEIR_REVIEWS}")).bind(purchases.to_vec());
    theirs("DELETE FROM review_notes WHERE").run(tx).await?;
    theirs("UPDATE payouts SET note = '', last_four = NULL WHERE").run(tx).await?;
    let cancel = "UPDATE payouts SET state = 'cancelled', cancelled_by = $2, sealed = NULL WHERE state = 'proposed' AND";
    theirs(cancel).bind(actor).run(tx).await.map(drop)
}
