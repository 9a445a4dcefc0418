//! Keeps recent rejected deliveries, within limits that a stranger cannot raise.

use std::collections::{BTreeMap, BTreeSet};

use model::DeliveryId;
use providers::{Rejection, RejectionCause, Webhook};

use super::{Delivery, Outcome, USUAL_BODY_BYTES};
use crate::{
    Result, Source,
    db::{Json, Tx, insert, sql, values},
};

/// Per source and cause, so that junk cannot push out deliveries that a corrected key would recover.
const KEPT: usize = 500;
/// Enough to see what something was, where no correction could make it authentic.
const GLIMPSE_BYTES: usize = 1024;
const DETAIL_CHARS: usize = 500;

pub(super) struct Rejected {
    pub cause: RejectionCause,
    detail: String,
    headers: BTreeMap<&'static str, String>,
    body: Vec<u8>,
    whole: bool,
}

impl Rejected {
    pub fn new(source: &Source, webhook: &Webhook, rejection: &Rejection) -> Self {
        use RejectionCause::{Malformed, Probe, TooLarge, Unsigned};
        let hopeless = matches!(rejection.cause, Malformed | Unsigned | Probe | TooLarge)
            || webhook.body.len() > USUAL_BODY_BYTES;
        let kept = if hopeless { webhook.body.len().min(GLIMPSE_BYTES) } else { webhook.body.len() };
        let header = |&name: &&'static str| {
            let value =
                webhook.headers.get(name)?.to_str().ok().filter(|value| value.len() <= GLIMPSE_BYTES)?;
            Some((name, value.to_owned()))
        };
        Self {
            cause: rejection.cause,
            detail: rejection.detail.chars().take(DETAIL_CHARS).collect(),
            headers: source.provider.evidence_headers().iter().filter_map(header).collect(),
            body: webhook.body[..kept].to_vec(),
            whole: kept == webhook.body.len() && rejection.cause != TooLarge,
        }
    }
}

pub(super) async fn keep(tx: &mut Tx, rejected: &[(&Delivery, &Rejected)]) -> Result<()> {
    insert("rejections (delivery_id, detail, headers, body, whole)", "")
        .rows(
            rejected
                .iter()
                .map(|(delivery, r)| values![delivery.id, &r.detail, Json(&r.headers), &r.body[..], r.whole]),
        )
        .run(tx)
        .await?;

    for (source, cause) in
        BTreeSet::from_iter(rejected.iter().map(|(delivery, r)| (&delivery.source.name, r.cause)))
    {
        // The `+ 0` keeps the planner on this stream's few rows instead of the primary key.
        let oldest =
            sql("DELETE FROM deliveries WHERE source = $1 AND outcome = $2 AND kind = $3 AND id + 0 <= (
                              SELECT id FROM deliveries WHERE source = $1 AND outcome = $2 AND kind = $3
                              ORDER BY id + 0 DESC LIMIT 1 OFFSET $4)
                          RETURNING id");
        let dropped: Vec<DeliveryId> =
            oldest.bind(source).bind(Outcome::Rejected).bind(cause).bind(KEPT).all(&mut *tx).await?;
        if !dropped.is_empty() {
            sql("DELETE FROM rejections WHERE delivery_id = ANY($1)").bind(dropped).run(tx).await?;
        }
    }
    Ok(())
}
