//! Everything that one customer has bought, across stores.

use std::collections::BTreeMap;

use model::{Currency, CustomerId, Environment, Money};

use super::resolve;
use crate::{
    Desk, Error, Result,
    db::{Tx, sql},
    ledger::Record,
};

pub struct Holdings {
    pub customer: CustomerId,
    /// `None` once erased.
    pub name: Option<String>,
    /// The stores' account tokens that stand for this customer.
    pub aliases: Vec<String>,
    /// Oldest first, in both environments.
    pub purchases: Vec<Record>,
}

/// Amounts added up by currency, with the unknown ones counted apart.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Sums {
    pub known: Vec<Money>,
    pub unknown: usize,
}

impl Sums {
    /// A family member's copy is left out: it carries the price that someone else paid.
    pub fn spent_on<'a>(purchases: impl IntoIterator<Item = &'a Record>) -> Self {
        let charges = purchases.into_iter().flat_map(|record| record.state.charges.values());
        charges.filter(|charge| !charge.payment.shared).map(|charge| charge.payment.price).collect()
    }
}

impl FromIterator<Option<Money>> for Sums {
    fn from_iter<I: IntoIterator<Item = Option<Money>>>(amounts: I) -> Self {
        let (mut known, mut unknown) = (BTreeMap::<Currency, i64>::new(), 0);
        for amount in amounts {
            match amount {
                Some(money) => {
                    let sum = known.entry(money.currency).or_default();
                    *sum = sum.saturating_add(money.thousandths);
                }
                None => unknown += 1,
            }
        }
        Self { known: known.into_iter().map(|(currency, sum)| Money::new(sum, currency)).collect(), unknown }
    }
}

impl Holdings {
    pub(crate) async fn load(tx: &mut Tx, customer: CustomerId) -> Result<Self> {
        let customer = super::principal(&mut *tx, customer).await?;
        let rows = sql("SELECT id, external_id FROM customers WHERE id = $1 OR alias_of = $1 ORDER BY id")
            .bind(customer);
        let rows: Vec<(CustomerId, Option<String>)> = rows.all(&mut *tx).await?;
        let owned = sql("SELECT id FROM purchases WHERE customer_id = ANY($1)")
            .bind(Vec::from_iter(rows.iter().map(|(id, _)| *id)));
        let owned = owned.all(&mut *tx).await?;
        let (own, aliases): (Vec<_>, Vec<_>) = rows.into_iter().partition(|(id, _)| *id == customer);
        Ok(Self {
            customer,
            name: own.into_iter().find_map(|(_, name)| name),
            aliases: aliases.into_iter().filter_map(|(_, alias)| alias).collect(),
            purchases: Record::load_all(tx, owned).await?,
        })
    }

    pub fn purchases_in(&self, environment: Environment) -> impl Iterator<Item = &Record> {
        self.purchases.iter().filter(move |record| record.environment == environment)
    }

    /// Before refunds.
    pub fn spent(&self, environment: Environment) -> Sums {
        Sums::spent_on(self.purchases_in(environment))
    }

    /// The refunds in effect.
    pub fn refunded(&self, environment: Environment) -> Sums {
        let refunds = self.purchases_in(environment).flat_map(|record| record.state.refunds());
        refunds
            .filter(|(_, refund)| !refund.extent.is_none())
            .map(|(_, refund)| refund.extent.money)
            .collect()
    }
}

impl Desk {
    pub async fn holdings(&self, customer: CustomerId) -> Result<Holdings> {
        Holdings::load(&mut self.db.snapshot().await?, customer).await
    }

    /// The customer with this id or alias.
    pub async fn find_customer(&self, id: &str) -> Result<CustomerId> {
        resolve(&self.db, id).await?.ok_or(Error::NotFound)
    }
}
