//! Throw-away databases, so that every storage test runs on both.

use std::path::Path;

use rand::{SeedableRng, rngs::StdRng};
use sqlx::{AssertSqlSafe, Connection, PgConnection};
use tempfile::TempDir;

/// Turns `async fn name(database: Database)` into the tests `name::sqlite` and `name::postgres`.
#[macro_export]
macro_rules! on_both {
    ($($name:ident),+ $(,)?) => {$(
        mod $name {
            #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
            async fn sqlite() {
                super::$name($crate::Database::sqlite()).await;
            }

            #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
            async fn postgres() {
                super::$name($crate::Database::postgres().await).await;
            }
        }
    )+};
}

/// `long` if `TEST_LONG` is set, and otherwise `quick`.
pub fn rounds(quick: usize, long: usize) -> usize {
    if std::env::var_os("TEST_LONG").is_some() { long } else { quick }
}

/// `TEST_SEED`, or else always the same. A test that fails shows it.
pub fn seed() -> u64 {
    let seed = std::env::var("TEST_SEED").map_or(0, |seed| seed.parse().expect("TEST_SEED is a number"));
    println!("TEST_SEED={seed}");
    seed
}

pub fn rng() -> StdRng {
    StdRng::seed_from_u64(seed())
}

/// An empty database, and a folder for the test's files. Both go when this is dropped.
pub struct Database {
    pub url: String,
    folder: TempDir,
    schema: Option<String>,
}

impl Database {
    pub fn sqlite() -> Self {
        let folder = TempDir::new().expect("a temporary folder");
        Self { url: format!("sqlite://{}", folder.path().join("desk.db").display()), folder, schema: None }
    }

    /// A schema of its own, which is much quicker to make than a database.
    pub async fn postgres() -> Self {
        let schema = format!("test_{}", uuid::Uuid::new_v4().simple());
        administer(format!("CREATE SCHEMA {schema}")).await.expect("the test PostgreSQL is running");
        let mut url = url::Url::parse(&postgres_url()).expect("TEST_POSTGRES_URL is a URL");
        url.query_pairs_mut().append_pair("options[search_path]", &schema);
        Self { url: url.into(), folder: TempDir::new().expect("a temporary folder"), schema: Some(schema) }
    }

    /// Another empty database of the same kind.
    pub async fn another(&self) -> Self {
        if self.is_postgres() { Self::postgres().await } else { Self::sqlite() }
    }

    pub fn is_postgres(&self) -> bool {
        self.schema.is_some()
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        let Some(schema) = self.schema.take() else { return };
        // Best effort, on a thread of its own because the test's runtime may be shutting down.
        let remove = std::thread::spawn(move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
            runtime.block_on(administer(format!("SET lock_timeout = '1s'; DROP SCHEMA {schema} CASCADE")))
        });
        remove.join().ok();
    }
}

fn postgres_url() -> String {
    std::env::var("TEST_POSTGRES_URL").expect("run the tests with scripts/test or scripts/with-postgres")
}

async fn administer(statement: String) -> Result<(), sqlx::Error> {
    let mut connection = PgConnection::connect(&postgres_url()).await?;
    sqlx::raw_sql(AssertSqlSafe(statement)).execute(&mut connection).await?;
    connection.close().await
}
