//! The finance export: one CSV row for each money movement in production.

mod cells;
mod movements;

use std::{
    collections::{BTreeSet, HashMap},
    ops::Range,
};

use futures::{Stream, StreamExt, stream};
use jiff::tz::TimeZone;
use model::{Charge, CustomerId, DAY, DeliveryId, PurchaseId, Timestamp, Word};

pub use self::cells::Separators;
use self::movements::{Movement, movements};
use crate::{Desk, Result, audit::Action, db::sql, ledger::Record};

/// How many purchases are in memory at once.
const BATCH: usize = 500;
/// Without it, Excel reads the file in the system's legacy encoding.
const BYTE_ORDER_MARK: &str = "\u{feff}";
const COLUMNS: [&str; 14] = [
    "time",
    "utc_offset",
    "type",
    "amount",
    "currency",
    "store",
    "source",
    "product",
    "customer_id",
    "purchase_id",
    "charge_id",
    "store_charge_id",
    "refund_id",
    "store_refund_id",
];

#[derive(Debug, Clone)]
pub struct Export {
    pub period: Range<Timestamp>,
    pub zone: TimeZone,
    pub source: Option<String>,
    pub separators: Separators,
}

impl Desk {
    /// The file in pieces, purchase by purchase. No transaction stays open while a slow reader catches up.
    pub async fn finance_csv(
        &self,
        export: Export,
        actor: &str,
    ) -> Result<impl Stream<Item = Result<Vec<u8>>> + Send + use<>> {
        let mut tx = self.db.write().await?;
        let detail = format!("{} to {}", export.period.start, export.period.end);
        let action =
            Action { actor, action: "finance.exported", subject: "/reports".to_owned(), detail: &detail };
        action.log(&mut tx, self.now()).await?;
        tx.commit().await?;

        let header =
            [BYTE_ORDER_MARK.as_bytes(), &export.separators.write([COLUMNS.map(str::to_owned)])?].concat();
        let rows =
            stream::try_unfold((self.clone(), export, PurchaseId(0)), |(desk, export, after)| async move {
                let batch = desk.finance_batch(&export, after).await?;
                Ok(batch.map(|(text, last)| (text, (desk, export, last))))
            });
        Ok(stream::iter([Ok(header)]).chain(rows))
    }

    async fn finance_batch(
        &self,
        export: &Export,
        after: PurchaseId,
    ) -> Result<Option<(Vec<u8>, PurchaseId)>> {
        // Money moves before the desk hears of it, give or take the stores' clocks.
        let mut ids = sql("SELECT p.id FROM purchases p WHERE p.id > $1 AND p.environment = 'production'
                           AND (SELECT MAX(f.id + 0) FROM facts f WHERE f.purchase_id = p.id) >= $2")
        .bind(after)
        .bind(DeliveryId::first_at(export.period.start - DAY));
        if let Some(source) = &export.source {
            ids.push(" AND p.source = ").push_bind(source);
        }
        ids.push(" ORDER BY p.id LIMIT ").push_bind(BATCH);
        let ids: Vec<PurchaseId> = ids.all(&self.db).await?;
        let Some(&last) = ids.last() else { return Ok(None) };

        let records = self.purchases(ids).await?;
        let charges = records.iter().flat_map(|record| record.state.charges.values());
        let customers = BTreeSet::from_iter(charges.filter_map(|charge| charge.customer));
        let names = &self.customer_names(customers.into_iter().collect()).await?;
        let rows = records.iter().flat_map(|record| {
            let within = movements(&record.state).into_iter().filter(|it| export.period.contains(&it.at));
            within.map(move |movement| self.finance_row(export, record, names, &movement))
        });
        Ok(Some((export.separators.write(rows)?, last)))
    }

    fn finance_row(
        &self,
        export: &Export,
        record: &Record,
        names: &HashMap<CustomerId, String>,
        Movement { at, kind, money, charge, refund }: &Movement,
    ) -> [String; COLUMNS.len()] {
        let at = jiff::Timestamp::from(*at).to_zoned_datetime(export.zone.clone());
        let Charge { payment, customer, .. } = &record.state.charges[*charge];
        let text = |text: Option<&str>| text.map(cells::text).unwrap_or_default();
        [
            at.strftime("%Y-%m-%d %H:%M:%S").to_string(),
            at.strftime("UTC%:z").to_string(),
            kind.as_str().to_owned(),
            money.map(|money| export.separators.amount(money)).unwrap_or_default(),
            money.map(|money| money.currency.to_string()).unwrap_or_default(),
            text(self.sources().get(&record.subject.source).map(|source| source.store().title())),
            text(Some(&record.subject.source)),
            text(payment.product.as_deref()),
            text(customer.and_then(|customer| names.get(&customer)).map(String::as_str)),
            text(record.subject.purchase_key().map(|key| key.as_str())),
            text(Some(charge.as_str())),
            text(payment.store_id.as_deref()),
            text(refund.map(|refund| refund.id.as_str())),
            text(refund.and_then(|refund| refund.store_id.as_deref())),
        ]
    }
}
