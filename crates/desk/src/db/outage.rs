//! Tells a failure of the database from a failure of one statement.

use sqlx::{Error, sqlite::SqliteError};

/// Primary result codes: busy, out of memory, read-only, I/O error, full and cannot open.
const SQLITE_OUTAGES: [u32; 6] = [5, 7, 8, 10, 13, 14];
/// How an SQLSTATE begins: connection lost, read-only, out of resources, locked, shutting down and I/O error.
const POSTGRES_OUTAGES: [&str; 6] = ["08", "25006", "53", "55P03", "57P", "58"];

pub(crate) fn is_outage(error: &Error) -> bool {
    let Error::Database(error) = error else {
        return matches!(error, Error::Io(_) | Error::Tls(_) | Error::PoolTimedOut | Error::PoolClosed);
    };
    let code = error.code().unwrap_or_default();
    match error.try_downcast_ref::<SqliteError>() {
        Some(_) => code.parse().is_ok_and(|extended: u32| SQLITE_OUTAGES.contains(&(extended & 0xff))),
        None => POSTGRES_OUTAGES.iter().any(|start| code.starts_with(start)),
    }
}

/// The connection died with its server, and a new one may work.
pub(super) fn is_disconnect(error: &Error) -> bool {
    let code = error.as_database_error().and_then(|error| error.code());
    matches!(error, Error::Io(_)) || code.is_some_and(|code| code.starts_with("57P"))
}
