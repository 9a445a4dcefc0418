//! Forgets old bodies and delivery rows. Events stay for good, since their keys are what drops a repeat.

use std::num::NonZeroU16;

use model::{DAY, DeliveryId, EventId, HOUR, Timestamp};
use serde::{Deserialize, Serialize};

use crate::{
    Desk, Result,
    db::{Tx, sql},
    intake::Relay,
    jobs::{Job, Next},
};

/// Rows per transaction, so that intake never waits long.
const STEP: usize = 500;

/// What has no limit is kept.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Retention {
    bodies_days: Option<NonZeroU16>,
    deliveries_days: Option<NonZeroU16>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Retire;

impl Retire {
    pub fn if_configured(desk: &Desk) -> Option<Self> {
        let Retention { bodies_days, deliveries_days } = desk.settings.retention;
        bodies_days.or(deliveries_days).map(|_| Self)
    }
}

/// Returns how many it deleted.
async fn bodies(tx: &mut Tx, before: DeliveryId) -> Result<usize> {
    let rejected =
        sql("UPDATE rejections SET body = $2, whole = FALSE WHERE delivery_id < $1 AND body <> $2");
    rejected.bind(before).bind(Vec::<u8>::new()).run(tx).await?;

    // A body that has yet to be relayed stays.
    let retire = sql("DELETE FROM bodies WHERE event_id IN (
                          SELECT event_id FROM bodies b WHERE event_id < $1
                          AND NOT EXISTS (SELECT 1 FROM jobs WHERE kind = $2 AND key = CAST(b.event_id AS TEXT))
                          ORDER BY event_id LIMIT $3)
                      RETURNING event_id");
    let retire = retire.bind(before).bind(Relay::KIND).bind(STEP);
    Ok(retire.all::<EventId>(tx).await?.len())
}

/// Returns how many it deleted.
async fn deliveries(tx: &mut Tx, before: DeliveryId) -> Result<usize> {
    let retire = sql(
        "DELETE FROM deliveries WHERE id IN (SELECT id FROM deliveries WHERE id < $1 ORDER BY id LIMIT $2)
                      RETURNING id",
    );
    let retired: Vec<DeliveryId> = retire.bind(before).bind(STEP).all(&mut *tx).await?;
    let count = retired.len();
    sql("DELETE FROM rejections WHERE delivery_id = ANY($1)").bind(retired).run(tx).await?;
    Ok(count)
}

fn cutoff(now: Timestamp, days: NonZeroU16) -> DeliveryId {
    DeliveryId::first_at(now - DAY * days.get().into())
}

impl Job for Retire {
    const KIND: &str = "retire";

    fn key(&self) -> String {
        String::new()
    }

    async fn run(self, desk: &Desk, _: u32) -> Result<Next> {
        if Self::if_configured(desk).is_none() {
            return Ok(Next::Done);
        }
        let (now, retention) = (desk.now(), &desk.settings.retention);
        let mut tx = desk.db.write_quietly().await?;
        let mut most = 0;
        if let Some(days) = retention.bodies_days {
            most = bodies(&mut tx, cutoff(now, days)).await?;
        }
        if let Some(days) = retention.deliveries_days {
            most = most.max(deliveries(&mut tx, cutoff(now, days)).await?);
        }
        tx.commit().await?;
        Ok(Next::RepeatAt(if most == STEP { now } else { now + HOUR }))
    }
}
