//! From a store's request to a durable commit, and only then to a reply.

mod batch;
mod bodies;
mod counts;
mod peel;
mod rejections;
mod relay;
mod reverify;
mod writer;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use http::StatusCode;
use model::{DeliveryId, Mode, words};
use providers::{Notification, Rejection, RejectionCause, Reply, Webhook};

use self::{batch::Content, rejections::Rejected};
pub(crate) use self::{
    batch::Delivery,
    bodies::Bodies,
    counts::stats,
    relay::Relay,
    writer::{Queue, queue},
};
pub use self::{counts::Stats, reverify::Reverified};
use crate::{Desk, Result, Source, db::bind_words};

/// A larger body is refused unread.
pub const MAX_BODY_BYTES: usize = 1 << 20;
/// Room for all but the rarest real notification.
pub const USUAL_BODY_BYTES: usize = 32 << 10;

/// WeChat counts a reply after five seconds as a failure, so say 503 before then.
const REPLY_WITHIN: Duration = Duration::from_secs(4);

words! {
    pub enum Outcome {
        New,
        Duplicate,
        Rejected,
        /// Not a request: the desk fetched the event from the store.
        Polled,
    }
}
bind_words!(Outcome, RejectionCause);

/// What became of a request.
pub struct Received {
    pub id: DeliveryId,
    /// `None` if it could not be committed.
    pub outcome: Option<Outcome>,
    pub reply: Reply,
}

impl Desk {
    /// Verifies and records a webhook. The reply is a success only if it is safely on disk.
    pub async fn receive(&self, source: &Arc<Source>, webhook: Webhook) -> Received {
        self.take_delivery(source, &webhook, None).await
    }

    /// Records a request that was turned away before it could be verified.
    pub async fn refuse(&self, source: &Arc<Source>, webhook: Webhook, rejection: Rejection) -> Received {
        self.take_delivery(source, &webhook, Some(rejection)).await
    }

    /// Asks for a request again, because it could not be read.
    pub fn shed(&self, source: &Source, webhook: &Webhook, problem: &str) -> Received {
        let reply = (StatusCode::SERVICE_UNAVAILABLE, problem);
        answer(source, webhook, DeliveryId(self.clock.next_id()), Duration::ZERO, None, reply)
    }

    async fn take_delivery(
        &self,
        source: &Arc<Source>,
        webhook: &Webhook,
        refused: Option<Rejection>,
    ) -> Received {
        let (id, started) = (DeliveryId(self.clock.next_id()), Instant::now());
        let mut rejection = refused;
        let taken = tokio::time::timeout(REPLY_WITHIN, async {
            // A place in the queue comes first, so that overload spends nothing on signatures.
            let place = self.intake.reserve()?;
            let verified = match rejection.take() {
                None => source.provider.verify(webhook, id.received_at()).await,
                Some(refused) => Err(refused),
            };
            let content = match verified {
                Ok(notification) => Content::event(self, notification, &webhook.body),
                Err(rejected) => {
                    Content::Rejected(Rejected::new(source, webhook, rejection.insert(rejected)))
                }
            };
            self.intake.commit(place, Delivery { id, source: source.clone(), started, content }).await
        });
        let outcome = taken.await.ok().flatten();
        let reply = match (&rejection, outcome) {
            (Some(rejection), _) => (rejection.cause.status(), rejection.detail.as_str()),
            (None, Some(_)) => (StatusCode::OK, ""),
            (None, None) => {
                (StatusCode::SERVICE_UNAVAILABLE, "the notification could not be stored; send it again")
            }
        };
        answer(source, webhook, id, started.elapsed(), outcome, reply)
    }

    /// Records events that the desk fetched itself, and says of each whether it was new.
    pub async fn record_polled(
        &self,
        source: &Arc<Source>,
        events: Vec<(Notification, bytes::Bytes)>,
        mode: Mode,
    ) -> Result<Vec<bool>> {
        let deliveries = Vec::from_iter(events.into_iter().map(|(mut notification, body)| {
            notification.reports.iter_mut().for_each(|report| report.fact.mode = mode);
            let content = Content::event(self, notification, &body).polled();
            Delivery {
                id: DeliveryId(self.clock.next_id()),
                source: source.clone(),
                started: Instant::now(),
                content,
            }
        }));
        let outcomes = batch::commit(self, &self.db, &Vec::from_iter(&deliveries)).await?;
        Ok(outcomes.into_iter().map(|outcome| outcome == Outcome::Polled).collect())
    }
}

/// Also counts and logs the delivery.
fn answer(
    source: &Source,
    webhook: &Webhook,
    id: DeliveryId,
    took: Duration,
    outcome: Option<Outcome>,
    (status, problem): (StatusCode, &str),
) -> Received {
    let label: &str = outcome.map_or("unavailable", Into::into);
    metrics::histogram!("refund_desk_delivery_seconds", "source" => source.name.clone(), "outcome" => label)
        .record(took);
    tracing::info!(trace_id = %id, source = source.name, outcome = label, status = status.as_u16(), problem, "delivery");
    Received { id, outcome, reply: source.provider.reply(webhook, status, problem) }
}
