use model::{
    ChargeId, Effect, EffectKind, EffectNumber, Environment, FactId, Money, PurchaseId, PurchaseKey,
    RefundId, Units,
};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    Result, customers,
    db::{Cbor, Db, Sql},
    ledger::Scope,
    wire::{self, Entitlement, Time},
};

/// One instruction to the merchant's backend: the change, and the totals that result from it.
#[derive(Debug, Clone, Serialize, ToSchema)]
#[schema(as = Effect)]
pub struct Message {
    /// The same in the feed and on every retry. Apply each id once.
    pub id: String,
    /// `purchase.recorded`, `refund.granted`, `refund.reversed`, `refund.closed`, `refund.amended`,
    /// `entitlement.changed` or `balance.corrected`. Ignore types that you do not know.
    #[serde(rename = "type")]
    #[schema(value_type = String)]
    pub kind: EffectKind,
    pub created_at: Time,
    pub source: String,
    #[schema(value_type = String)]
    pub environment: Environment,
    /// The store's id for the purchase.
    #[schema(value_type = String)]
    pub purchase_id: PurchaseKey,
    /// Rises with each effect of the purchase. Totals with a lower sequence are out of date.
    pub sequence: u32,
    #[schema(value_type = Option<String>)]
    pub charge_id: Option<ChargeId>,
    #[schema(value_type = Option<String>)]
    pub refund_id: Option<RefundId>,
    pub customer_id: Option<String>,
    pub product_id: Option<String>,
    /// The positive size of this change alone.
    #[schema(value_type = Option<wire::Money>)]
    pub money: Option<Money>,
    /// The size of this change alone. Negative only on a `balance.corrected` that takes away.
    #[schema(value_type = Option<wire::Units>)]
    pub units: Option<Units>,
    pub totals: Totals,
    #[serde(skip)]
    pub number: EffectNumber,
    #[serde(skip)]
    pub purchase: PurchaseId,
}

/// Where the charge and its purchase stand once the effect is applied.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Totals {
    /// All the money refunded on the charge; `null` if none, or if the store has not said how much.
    #[schema(value_type = Option<wire::Money>)]
    pub refunded: Option<Money>,
    /// The charge's units that the customer keeps.
    #[schema(value_type = Option<wire::Units>)]
    pub units: Option<Units>,
    pub entitlement: Option<Entitlement>,
}

pub(crate) const SELECT: &str = "SELECT e.number, e.purchase_id, e.ordinal, e.digest, e.fact_id, e.feed, e.effect, p.source, p.scope, p.key
                                 FROM effects e JOIN purchases p ON p.id = e.purchase_id";

#[derive(Deserialize)]
struct Row {
    number: EffectNumber,
    purchase_id: PurchaseId,
    ordinal: u32,
    digest: Vec<u8>,
    fact_id: FactId,
    feed: Option<Environment>,
    effect: Cbor<Effect>,
    source: String,
    scope: Scope,
    key: PurchaseKey,
}

pub(crate) fn effect_id(digest: &[u8]) -> String {
    format!("eff_{}", hex::encode(digest))
}

/// Runs a query that starts with [`SELECT`].
pub(crate) async fn load(db: &Db, query: Sql) -> Result<Vec<Message>> {
    let rows: Vec<Row> = query.all(db).await?;
    let names = customers::names(db, rows.iter().filter_map(|row| row.effect.0.customer).collect()).await?;
    Ok(Vec::from_iter(rows.into_iter().map(|row| {
        let Cbor(effect) = row.effect;
        Message {
            id: effect_id(&row.digest),
            customer_id: effect.customer.and_then(|customer| names.get(&customer)).cloned(),
            kind: effect.kind,
            created_at: Time(row.fact_id.recorded_at()),
            source: row.source,
            environment: row.feed.unwrap_or(row.scope.environment()),
            purchase_id: row.key,
            sequence: row.ordinal,
            charge_id: effect.charge,
            refund_id: effect.refund,
            product_id: effect.product,
            money: effect.money,
            units: effect.units,
            totals: Totals {
                refunded: effect.totals.refunded,
                units: effect.totals.units,
                entitlement: effect.totals.entitlement.map(Entitlement::from),
            },
            number: row.number,
            purchase: row.purchase_id,
        }
    })))
}
