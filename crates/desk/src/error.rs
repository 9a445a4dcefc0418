use providers::ApiError;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The caller's input is wrong. The text says why and is safe to show.
    #[error("{0}")]
    Invalid(String),
    /// The input was right until someone else acted. The text is safe to show.
    #[error("{0}")]
    Conflict(String),
    /// A store could not help now, and may later. The text is safe to show.
    #[error("{0}")]
    Unavailable(String),
    #[error("not found")]
    NotFound,
    #[error("the database is too busy")]
    Busy,
    #[error(
        "the database has migration {0}, which this version of Refund Desk does not know; upgrade the binary"
    )]
    DatabaseTooNew(i64),
    #[error("a bug interrupted the work")]
    Panicked,
    #[error(transparent)]
    Database(#[from] sqlx::Error),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

impl From<ApiError> for Error {
    fn from(error: ApiError) -> Self {
        use ApiError::{CredentialsRefused, Retry, Unclear};
        match error {
            Retry { .. } | Unclear(_) | CredentialsRefused(_) => Self::Unavailable(error.to_string()),
            _ => Self::Invalid(error.to_string()),
        }
    }
}

impl Error {
    pub fn invalid(why: impl Into<String>) -> Self {
        Self::Invalid(why.into())
    }

    /// The database is down, locked or full, so trying different work would not help.
    pub fn is_outage(&self) -> bool {
        match self {
            Self::Database(error) => crate::db::is_outage(error),
            _ => matches!(self, Self::Busy),
        }
    }

    pub fn conflict(why: impl Into<String>) -> Self {
        Self::Conflict(why.into())
    }
}
