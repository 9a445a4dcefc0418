//! The intake transaction, queries, jobs and accounts. All SQL lives here.

pub mod alerts;
mod audit;
mod clock;
pub mod config;
pub mod customers;
pub mod db;
pub mod effects;
mod error;
pub mod evidence;
mod expected;
pub mod finance;
pub mod intake;
pub mod jobs;
pub mod ledger;
mod lookups;
mod outgoing;
pub mod queries;
pub mod reconcile;
pub mod reviews;
mod signing;
pub mod staff;
pub mod support;
mod test_notification;
pub mod upkeep;
pub mod wire;

use std::{collections::BTreeMap, ops::Deref, sync::Arc, time::Duration};

use model::Timestamp;
use tokio::sync::watch;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use self::db::{Db, sql};
pub use self::{
    clock::Clock,
    config::{Destination, Settings, Source},
    error::{Error, Result},
    signing::SigningSecret,
};

/// How often workers look for what other instances have written.
const POLL: Duration = Duration::from_secs(1);

/// A handle to one running desk. Clones share it.
#[derive(Clone)]
pub struct Desk(Arc<Shared>);

pub struct Shared {
    db: Db,
    clock: Clock,
    settings: Settings,
    intake: intake::Queue,
    bodies: intake::Bodies,
    stopping: CancellationToken,
    tasks: TaskTracker,
}

impl Deref for Desk {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        &self.0
    }
}

impl Desk {
    /// Migrates the database and starts taking deliveries. Jobs wait for [`Self::start_workers`].
    pub async fn open(database_url: &str, settings: Settings, clock: Clock) -> Result<Self> {
        let (queue, writer) = intake::queue();
        let desk = Self(Arc::new(Shared {
            db: Db::open(database_url).await?,
            clock,
            settings,
            intake: queue,
            bodies: intake::Bodies::default(),
            stopping: CancellationToken::new(),
            tasks: TaskTracker::new(),
        }));
        jobs::schedule_recurring(&desk).await?;
        desk.share_revocations().await?;
        writer.start(desk.clone())?;
        Ok(desk)
    }

    pub fn start_workers(&self) {
        self.tasks.spawn(jobs::work(self.clone()));
        for destination in self.settings.destinations.keys() {
            self.tasks.spawn(effects::dispatch(self.clone(), destination.clone()));
        }
        self.tasks.spawn(self.clone().keep_keys_fresh());
        self.tasks.spawn(self.stopping.clone().run_until_cancelled_owned(self.db.clone().keep_log_short()));
        self.tasks.spawn(self.clone().follow_other_writers());
    }

    /// Lets work in hand finish, then closes the database.
    pub async fn close(&self) {
        self.stopping.cancel();
        self.tasks.close();
        self.tasks.wait().await;
        self.db.close().await;
    }

    pub fn now(&self) -> Timestamp {
        self.clock.now()
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn sources(&self) -> &BTreeMap<String, Arc<Source>> {
        &self.settings.sources
    }

    pub fn source(&self, name: &str) -> Result<&Arc<Source>> {
        self.sources().get(name).ok_or_else(|| Error::invalid(format!("there is no source named {name:?}")))
    }

    /// Fires after any write that a page could show, by this instance or another.
    pub fn changes(&self) -> watch::Receiver<()> {
        self.db.signals().changes.subscribe()
    }

    /// Succeeds if a delivery could be committed now.
    pub async fn check_writable(&self) -> Result<()> {
        let mut tx = self.db.write_quietly().await?;
        sql("UPDATE revision SET number = number + 1").run(&mut tx).await?;
        sql("UPDATE revision SET number = number - 1").run(&mut tx).await?;
        tx.commit().await
    }

    async fn follow_other_writers(self) {
        let mut seen = None;
        while self.stopping.run_until_cancelled(tokio::time::sleep(POLL)).await.is_some() {
            let Ok(revision) = sql("SELECT number FROM revision").one::<i64>(&self.db).await else {
                continue;
            };
            if seen.replace(revision) != Some(revision) {
                self.db.signals().changes.send_replace(());
            }
        }
    }
}
