//! Group commit. Whatever arrives during one commit shares the next, so there is no timer to wait for.

use std::{panic::AssertUnwindSafe, sync::Arc, time::Duration};

use futures::FutureExt;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc, oneshot};

use super::{Delivery, Outcome, batch};
use crate::{Desk, Error, db::Db};

/// Deliveries in hand: being verified, waiting or being committed. Beyond this, requests are shed with 503.
const CAPACITY: usize = 2048;
/// Enough in hand to spread the fixed cost of a commit.
const BUSY: usize = 28;
const LARGEST_BATCH: usize = 256;
/// A connection that has gone silent must not stop intake for good.
const COMMIT_WITHIN: Duration = Duration::from_secs(15);

struct Waiting {
    delivery: Delivery,
    reply: oneshot::Sender<Outcome>,
    _place: OwnedSemaphorePermit,
}

pub(crate) struct Queue {
    places: Arc<Semaphore>,
    sender: mpsc::UnboundedSender<Waiting>,
}

pub(crate) struct Writer(mpsc::UnboundedReceiver<Waiting>);

pub(crate) fn queue() -> (Queue, Writer) {
    let (sender, receiver) = mpsc::unbounded_channel();
    (Queue { places: Arc::new(Semaphore::new(CAPACITY)), sender }, Writer(receiver))
}

impl Queue {
    pub(super) fn reserve(&self) -> Option<OwnedSemaphorePermit> {
        self.places.clone().try_acquire_owned().ok()
    }

    /// `None` means that the delivery is not known to be committed.
    pub(super) async fn commit(&self, place: OwnedSemaphorePermit, delivery: Delivery) -> Option<Outcome> {
        self.make_way();
        let (reply, committed) = oneshot::channel();
        self.sender.send(Waiting { delivery, reply, _place: place }).ok()?;
        committed.await.ok()
    }

    /// Offers the core to a busy writer. Signature checks would otherwise hold every core until they ran out
    /// of work, and then all wait for its sync. Yielding at other times only feeds other programs.
    fn make_way(&self) {
        if CAPACITY - self.places.available_permits() > BUSY {
            std::thread::yield_now();
        }
    }
}

impl Writer {
    /// On a thread and runtime of its own. Among the request tasks, each statement of a commit would
    /// queue behind their signature checks.
    pub fn start(self, desk: Desk) -> std::io::Result<()> {
        let mut runtime = tokio::runtime::Builder::new_current_thread();
        // SQLite wakes this thread for every row, which costs more when it sleeps on sockets.
        if desk.db.uses_sockets() {
            runtime.enable_io();
        }
        let (runtime, running) = (runtime.enable_time().build()?, desk.tasks.token());
        let thread = std::thread::Builder::new().name("intake".to_owned());
        thread.spawn(move || {
            runtime.block_on(async { self.run(&desk, &desk.db.for_intake()).await });
            drop((runtime, running));
        })?;
        Ok(())
    }

    async fn run(mut self, desk: &Desk, db: &Db) {
        let mut waiting = Vec::new();
        while desk.stopping.run_until_cancelled(self.0.recv_many(&mut waiting, LARGEST_BATCH)).await.is_some()
        {
            let mut batches = vec![std::mem::take(&mut waiting)];
            while let Some(mut batch) = batches.pop() {
                // Those that have already been told 503 will come again.
                batch.retain(|it| !it.reply.is_closed());
                match commit(desk, db, &batch).await {
                    Ok(outcomes) => {
                        for (waiting, outcome) in batch.into_iter().zip(outcomes) {
                            waiting.reply.send(outcome).ok();
                        }
                    }
                    // One of them may be to blame, and it must not fail its neighbours.
                    Err(error) if batch.len() > 1 && !error.is_outage() => {
                        let second_half = batch.split_off(batch.len() / 2);
                        batches.extend([second_half, batch]);
                    }
                    Err(error) => {
                        let trace_id = batch.first().map(|it| it.delivery.id.to_string());
                        tracing::error!(trace_id, deliveries = batch.len(), %error, "could not commit deliveries");
                    }
                }
            }
        }
    }
}

async fn commit(desk: &Desk, db: &Db, batch: &[Waiting]) -> Result<Vec<Outcome>, Error> {
    let deliveries = Vec::from_iter(batch.iter().map(|it| &it.delivery));
    let committed = AssertUnwindSafe(batch::commit(desk, db, &deliveries)).catch_unwind();
    tokio::time::timeout(COMMIT_WITHIN, committed)
        .await
        .map_err(|_| Error::Busy)?
        .map_err(|_| Error::Panicked)?
}
