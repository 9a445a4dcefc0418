//! One set of SQL over SQLite and PostgreSQL.
//!
//! Write each query once, in PostgreSQL's spelling: `sql("SELECT … WHERE id = $1").bind(id).all(&db)`.
//! Rows become any `Deserialize` type: a struct by column name, a tuple by position, or a single value.
//! `= ANY($n)` takes a `Vec`, and `int8send(x)` a column. Use `CAST(SUM(x) AS BIGINT)`, since PostgreSQL
//! widens sums, and `CAST(x || y AS BYTEA)`, since SQLite joins bytes into text.

mod checkpoint;
mod dialect;
mod insert;
mod outage;
mod query;
mod row;
mod transfer;
mod value;

use std::{sync::Arc, time::Duration};

use tokio::sync::{Mutex, Notify, OwnedMutexGuard, watch};

use self::dialect::{Connection, Pools};
pub use self::{
    insert::{Insert, insert, values},
    query::{Reader, Sql, sql},
    transfer::{back_up, copy, must_exist},
    value::{Bind, Cbor, Json, Value},
};
pub(crate) use self::{
    outage::is_outage,
    value::{bind_as, bind_words},
};
use crate::{Error, Result};

/// How long anything waits for a connection or the write lock.
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub struct Db {
    pools: Pools,
    /// Queues this process's writers fairly. The lock that counts is the one in the database.
    turn: Arc<Mutex<()>>,
    signals: Arc<Signals>,
}

/// Wake-ups for this process. Polling backs them up, and finds other instances' writes.
#[derive(Default)]
pub(crate) struct Signals {
    pub changes: watch::Sender<()>,
    pub jobs: Notify,
    pub outbox: watch::Sender<()>,
}

impl Db {
    /// Connects and migrates. A database newer than this binary is refused.
    pub async fn open(url: &str) -> Result<Self> {
        let pools = Pools::connect(url).await?;
        pools.migrate().await?;
        Ok(Self { pools, turn: Arc::default(), signals: Arc::default() })
    }

    /// A handle whose writes do not depend on another runtime polling their socket.
    pub(crate) fn for_intake(&self) -> Self {
        Self { pools: self.pools.for_intake(), ..self.clone() }
    }

    pub(crate) fn uses_sockets(&self) -> bool {
        matches!(self.pools, Pools::Postgres { .. })
    }

    /// Begins a write that open dashboards should notice.
    ///
    /// There is one writer at a time across all instances, so what a transaction reads stays true until
    /// it commits, and row numbers follow commit order. Never wait on the network while holding one.
    pub async fn write(&self) -> Result<Tx> {
        self.begin(true).await
    }

    /// As [`Self::write`], for bookkeeping that no page shows.
    pub async fn write_quietly(&self) -> Result<Tx> {
        self.begin(false).await
    }

    async fn begin(&self, visible: bool) -> Result<Tx> {
        let turn =
            tokio::time::timeout(PATIENCE, self.turn.clone().lock_owned()).await.map_err(|_| Error::Busy)?;
        let connection = self.pools.begin_write(visible).await?;
        let wake = Wake { dashboards: visible, ..Wake::default() };
        Ok(Tx { connection, unsent: Vec::new(), wake, signals: self.signals.clone(), _turn: Some(turn) })
    }

    /// Begins a read in which several queries see the same instant. It blocks no writer.
    pub async fn snapshot(&self) -> Result<Tx> {
        let connection = self.pools.begin_snapshot().await?;
        Ok(Tx {
            connection,
            unsent: Vec::new(),
            wake: Wake::default(),
            signals: self.signals.clone(),
            _turn: None,
        })
    }

    pub async fn close(&self) {
        self.pools.close().await;
    }

    pub(crate) fn signals(&self) -> &Signals {
        &self.signals
    }
}

/// A transaction. Dropping it rolls it back.
pub struct Tx {
    connection: Connection,
    /// Sent before the next query or the commit.
    unsent: Vec<Insert>,
    pub(crate) wake: Wake,
    signals: Arc<Signals>,
    _turn: Option<OwnedMutexGuard<()>>,
}

/// Who has something new to look at once a transaction commits.
#[derive(Default)]
pub(crate) struct Wake {
    pub dashboards: bool,
    pub jobs: bool,
    pub outbox: bool,
}

impl Tx {
    pub async fn commit(mut self) -> Result<()> {
        self.send_inserts().await?;
        self.connection.commit().await?;
        if self.wake.dashboards {
            self.signals.changes.send_replace(());
        }
        if self.wake.jobs {
            self.signals.jobs.notify_one();
        }
        if self.wake.outbox {
            self.signals.outbox.send_replace(());
        }
        Ok(())
    }
}
