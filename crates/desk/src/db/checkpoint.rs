//! Moves SQLite's log into the database file while the writer carries on.
//!
//! Left to SQLite, the commit that fills the log does this. In a large database the pages are scattered, and
//! every delivery would wait while they reach the disk.

use std::{
    fs::File,
    io,
    time::{Duration, Instant},
};

use memmap2::MmapRaw;
use sqlx::{SqliteExecutor, SqlitePool};

use super::{Db, dialect::Pools};
use crate::Result;

/// In pages, so about 50 MB. A long log saves writes, since a page is moved once however often it changed.
pub(super) const FULL_LOG: i64 = 24_000;
/// Few enough pages to move while the writer waits.
const LAST_PAGES: i64 = 256;
const MOST_ROUNDS: usize = 6;
const LOOK_EVERY: Duration = Duration::from_millis(100);
const RETRY_AFTER: Duration = Duration::from_secs(2);

/// A commit's sync waits behind all that the disk has been given, so it is given about this many pages at a time.
const PAGES_IN_A_SLICE: i64 = 48;
const SMALLEST_SLICE: usize = 1 << 20;
/// Where slices take longer than this, the log would outgrow them.
const SLICE_FOR: Duration = Duration::from_millis(500);

const LOOK: &str = "PRAGMA wal_checkpoint(NOOP)";
const MOVE: &str = "PRAGMA wal_checkpoint(PASSIVE)";

/// Never closed: closing any descriptor of a file drops the locks that SQLite holds on it in this process.
type DatabaseFile = &'static File;

struct Log {
    pages: i64,
    moved: i64,
}

impl Log {
    fn unmoved(&self) -> i64 {
        self.pages - self.moved
    }
}

impl Db {
    /// Runs until it is dropped, except on PostgreSQL, which needs no such help.
    pub(crate) async fn keep_log_short(self) {
        let Pools::Sqlite { read, .. } = &self.pools else { return };
        let mut file = None;
        loop {
            if let Err(error) = self.move_log_if_full(read, &mut file).await {
                tracing::warn!(%error, "could not move SQLite's log into the database file");
                tokio::time::sleep(RETRY_AFTER).await;
            }
            tokio::time::sleep(LOOK_EVERY).await;
        }
    }

    async fn move_log_if_full(&self, pool: &SqlitePool, file: &mut Option<DatabaseFile>) -> Result<()> {
        let is_full = |log: &Log| log.pages >= FULL_LOG && log.unmoved() > 0;
        let Some(mut before) = checkpoint(pool, LOOK).await?.filter(is_full) else { return Ok(()) };
        let file = *match file {
            Some(file) => file,
            None => {
                let opened =
                    File::options().read(true).write(true).open(pool.connect_options().get_filename())?;
                file.insert(Box::leak(opened.into()))
            }
        };
        // Each round moves what was written during the one before.
        for _ in 0..MOST_ROUNDS {
            let after = checkpoint(pool, MOVE).await;
            let written = match &after {
                Ok(after) => after.as_ref().map_or(0, |after| (after.moved - before.moved).abs()),
                Err(_) => before.unmoved(),
            };
            // SQLite syncs only in the checkpoint that catches up with the writer, which is the last.
            if written > 0 {
                tokio::task::spawn_blocking(move || sync(file, written)).await.map_err(io::Error::from)?;
            }
            if after?.is_none_or(|log| log.unmoved() > LAST_PAGES) {
                // A reader still needs the pages that the rest would overwrite.
                return Ok(());
            }
            match checkpoint(pool, LOOK).await? {
                Some(log) if log.unmoved() > LAST_PAGES => before = log,
                _ => break,
            }
        }
        // The log starts over only if a write begins with all of it moved, so every process's writers wait.
        let mut connection = pool.acquire().await?;
        let lock = self.write_quietly().await?;
        checkpoint(&mut *connection, MOVE).await?;
        lock.commit().await
    }
}

/// `None` while another checkpoint is running.
async fn checkpoint(on: impl SqliteExecutor<'_>, pragma: &'static str) -> Result<Option<Log>> {
    let (busy, pages, moved): (bool, i64, i64) = sqlx::query_as(pragma).fetch_one(on).await?;
    Ok((!busy).then_some(Log { pages, moved }))
}

/// Syncs a file in which about `pages` have changed.
fn sync(file: &File, pages: i64) {
    if let Err(error) = sync_in_slices(file, pages).and_then(|()| file.sync_data()) {
        // The kernel forgets the pages and SQLite counts them as moved, so the log holds the only copy.
        // Carrying on would overwrite it and closing would delete it. The next start replays it.
        eprintln!("error: could not sync the database file: {error}");
        std::process::abort();
    }
}

/// Does as much as it can, so that little is left for the sync of the whole file.
fn sync_in_slices(file: &File, pages: i64) -> io::Result<()> {
    // The map is never read. It is the portable way to sync part of a file.
    let Ok(map) = MmapRaw::map_raw(file) else { return Ok(()) };
    let (slice, started) =
        (SMALLEST_SLICE.max(map.len() / (pages / PAGES_IN_A_SLICE + 1) as usize), Instant::now());
    let mut starts = (0..map.len()).step_by(slice).take_while(|_| started.elapsed() < SLICE_FOR);
    starts.try_for_each(|start| map.flush_range(start, slice.min(map.len() - start)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::db::sql;

    async fn write_pages(db: &Db, pages: i64) {
        let mut tx = db.write().await.unwrap();
        let add = "INSERT INTO bodies (body) SELECT zeroblob($1 * page_size) FROM pragma_page_size";
        sql(add).bind(pages).run(&mut tx).await.unwrap();
        tx.commit().await.unwrap();
    }

    #[tokio::test]
    async fn a_full_log_starts_over_as_soon_as_no_reader_needs_it() {
        let folder = tempfile::tempdir().unwrap();
        let db = Db::open(&format!("sqlite://{}/desk.db", folder.path().display())).await.unwrap();
        let Pools::Sqlite { read, .. } = &db.pools else { unreachable!() };
        let mut file = None;
        let mut pages_after_a_turn = async || {
            db.move_log_if_full(read, &mut file).await.unwrap();
            write_pages(&db, 1).await;
            checkpoint(read, LOOK).await.unwrap().unwrap().pages
        };
        let count = || sql("SELECT COUNT(*) FROM bodies");

        write_pages(&db, 1000).await;
        assert!(pages_after_a_turn().await > 1000);

        let mut reader = db.snapshot().await.unwrap();
        assert_eq!(count().one::<u32>(&mut reader).await.unwrap(), 2);
        write_pages(&db, FULL_LOG).await;
        assert!(pages_after_a_turn().await > FULL_LOG);
        assert_eq!(count().one::<u32>(&mut reader).await.unwrap(), 2);

        reader.commit().await.unwrap();
        assert!(pages_after_a_turn().await < 20);
        assert_eq!(count().one::<u32>(&db).await.unwrap(), 5);
    }
}
