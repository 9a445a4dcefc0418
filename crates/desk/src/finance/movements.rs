//! The money that has moved on one purchase.

use model::{ChargeId, Extent, Money, Purchase, Refund, Step, Timestamp, words};

words! {
    pub enum Kind { Sale, Refund, RefundReversal }
}

pub struct Movement<'a> {
    /// By the store's clock where it gave a time.
    pub at: Timestamp,
    pub kind: Kind,
    /// Negative when it leaves the merchant.
    pub money: Option<Money>,
    pub charge: &'a ChargeId,
    pub refund: Option<&'a Refund>,
}

/// Oldest first. The money moved whether or not the backend was told.
pub fn movements(purchase: &Purchase) -> Vec<Movement<'_>> {
    let mut movements = Vec::new();
    for (id, charge) in &purchase.charges {
        // A family member's copy carries the price that someone else paid.
        if charge.bought && !charge.payment.shared {
            let at = charge.payment.paid_at.unwrap_or(charge.first_seen_at);
            movements.push(Movement {
                at,
                kind: Kind::Sale,
                money: charge.payment.price,
                charge: id,
                refund: None,
            });
        }
        for refund in &charge.refunds {
            let mut before = Extent::default();
            for Step { at, to } in refund.steps() {
                let kind = if to.share > before.share { Kind::Refund } else { Kind::RefundReversal };
                movements.push(Movement {
                    at,
                    kind,
                    money: inflow(before, to),
                    charge: id,
                    refund: Some(refund),
                });
                before = to;
            }
        }
    }
    movements.sort_by_key(|movement| movement.at);
    movements
}

/// What the merchant gains as a refund goes from one extent to another.
fn inflow(before: Extent, after: Extent) -> Option<Money> {
    let zero = Money::new(0, after.money.or(before.money)?.currency);
    let refunded = |extent: Extent| if extent.is_none() { Some(zero) } else { extent.money };
    refunded(before)?.checked_sub(refunded(after)?)
}
