//! Sends effects again at a person's request, under the same ids.

use std::ops::RangeInclusive;

use model::{EffectNumber, PurchaseId};

use crate::{Desk, Error, Result, audit::Action, db::sql};

/// Rows per transaction, so that a long range or a large backlog does not hold up intake.
const STEP: usize = 2000;

impl Desk {
    /// Queues the released effects in `range`, and says how many purchases they belong to.
    ///
    /// A purchase's later effects follow again too, so that the receiver ends on its current totals.
    pub async fn replay(
        &self,
        destination: &str,
        range: RangeInclusive<EffectNumber>,
        actor: &str,
    ) -> Result<u64> {
        let config = self.settings.destinations.get(destination);
        let environments = &config
            .ok_or_else(|| Error::invalid(format!("there is no destination named {destination:?}")))?
            .environments;
        let newest: i64 = sql("SELECT COALESCE(MAX(number), 0) FROM effects").one(&self.db).await?;
        let (first, last) = (range.start().0.max(1), range.end().0.min(newest));

        let mut purchases = 0;
        for from in (first..=last).step_by(STEP) {
            let mut tx = self.db.write().await?;
            let queue = sql("INSERT INTO outbox (destination, purchase_id, ordinal, due_at, replayed_by)
                SELECT $1, purchase_id, MIN(ordinal), $2, $3 FROM effects
                WHERE number BETWEEN $4 AND $5 AND feed = ANY($6) GROUP BY purchase_id
                ON CONFLICT (destination, purchase_id) DO UPDATE SET
                    ordinal = CASE WHEN excluded.ordinal < outbox.ordinal THEN excluded.ordinal ELSE outbox.ordinal END,
                    attempts = 0, lease = 0, due_at = excluded.due_at, replayed_by = excluded.replayed_by");
            let queue = queue
                .bind(destination)
                .bind(self.now())
                .bind(actor)
                .bind(from)
                .bind(last.min(from + STEP as i64 - 1));
            purchases += queue.bind(environments.clone()).run(&mut tx).await?;
            if from == first {
                let detail = format!("effects {first} to {last}");
                Action {
                    actor,
                    action: "effects.replayed",
                    subject: destination.to_owned(),
                    detail: &detail,
                }
                .log(&mut tx, self.now())
                .await?;
            }
            tx.wake.outbox = true;
            tx.commit().await?;
        }
        Ok(purchases)
    }

    /// Retries at once whatever is parked or waiting after a failure, and says how many purchases that is.
    pub async fn retry_failed(&self, destination: &str, actor: &str) -> Result<u64> {
        let failed = sql("SELECT purchase_id FROM outbox WHERE destination = $1 AND attempts > 0");
        let failed: Vec<PurchaseId> = failed.bind(destination).all(&self.db).await?;
        let (mut tx, detail) = (self.db.write().await?, format!("{} purchases", failed.len()));
        Action { actor, action: "effects.retried", subject: destination.to_owned(), detail: &detail }
            .log(&mut tx, self.now())
            .await?;
        tx.commit().await?;

        let mut purchases = 0;
        for some in failed.chunks(STEP) {
            let mut tx = self.db.write().await?;
            let retry = sql("UPDATE outbox SET attempts = 0, lease = 0, due_at = $2, replayed_by = $3
                             WHERE destination = $1 AND purchase_id = ANY($4) AND attempts > 0");
            purchases +=
                retry.bind(destination).bind(self.now()).bind(actor).bind(some.to_vec()).run(&mut tx).await?;
            tx.wake.outbox = true;
            tx.commit().await?;
        }
        Ok(purchases)
    }
}
