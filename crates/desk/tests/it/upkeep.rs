//! Retention, and the version of a database.

use desk::{
    Error,
    db::{Db, sql},
    intake::Outcome,
};
use http::StatusCode;
use model::{DAY, HOUR};
use simulator::Inbox;
use testkit::{Database, on_both};

use crate::harness::World;

on_both!(
    retention_forgets_old_bodies_and_deliveries_but_not_their_events,
    retention_keeps_a_body_until_it_is_relayed,
    a_database_from_a_newer_version_is_refused,
);

async fn retention_forgets_old_bodies_and_deliveries_but_not_their_events(database: Database) {
    let world = World::new(database).await;
    let desk =
        world.open(format!("{}[retention]\nbodies_days = 10\ndeliveries_days = 30", world.web())).await;
    let stripe = &world.stores.stripe;
    let refund = stripe.refund(&stripe.charge(500).refund(500));
    let old = desk.send("web", &refund).await;
    let rejected = desk.try_send("web", &stripe.signed_with(&["whsec_wrong"]).retry(&refund)).await;
    // More than one transaction's worth.
    let others = Vec::from_iter((0..520).map(|_| stripe.publish("ping", true, serde_json::json!({}))));
    let mut last = None;
    for others in others.chunks(130) {
        last = futures::future::join_all(others.iter().map(|other| desk.send("web", other))).await.pop();
    }

    desk.wait(9 * DAY).await;
    let recent = desk.send("web", &stripe.pay(&stripe.charge(700))).await;
    assert!(desk.has_body(&old).await && desk.has_body(&rejected).await);
    desk.wait(2 * DAY).await;
    for retired in [&old, &rejected, &last.unwrap()] {
        assert!(!desk.has_body(retired).await);
    }
    assert!(desk.has_body(&recent).await);

    desk.wait(20 * DAY).await;
    let db = Db::open(&world.database.url).await.unwrap();
    let left = sql("SELECT (SELECT COUNT(*) FROM deliveries), (SELECT COUNT(*) FROM rejections)");
    assert_eq!(left.one::<(u32, u32)>(&db).await.unwrap(), (1, 0));
    let told = desk.told().await;
    assert_eq!(desk.send("web", &stripe.retry(&refund)).await.outcome, Some(Outcome::Duplicate));
    assert_eq!(desk.told().await, told);
    desk.finish().await;
}

async fn retention_keeps_a_body_until_it_is_relayed(database: Database) {
    let (world, handler) = (World::new(database).await, Inbox::start().await.unwrap());
    let source = world.ios().with(&format!("relay.url = '{}'", handler.url()));
    let desk = world.open(format!("{source}{}[retention]\nbodies_days = 1", world.web())).await;
    handler.reply_with(StatusCode::BAD_GATEWAY, "");
    let received = desk.send("ios", &world.stores.apple.test()).await;
    let later = desk.send("web", &world.stores.stripe.pay(&world.stores.stripe.charge(100))).await;

    desk.wait(2 * DAY).await;
    assert!(desk.has_body(&received).await && !desk.has_body(&later).await);

    handler.reply_with(StatusCode::OK, "");
    desk.wait(2 * HOUR).await;
    desk.wait(2 * HOUR).await;
    assert!(!desk.has_body(&received).await);
    desk.finish().await;
}

async fn a_database_from_a_newer_version_is_refused(database: Database) {
    let db = Db::open(&database.url).await.unwrap();
    let mut tx = db.write().await.unwrap();
    let migration =
        sql("INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time)
                         VALUES (9999, 'from the future', TRUE, $1, 0)");
    migration.bind(vec![0u8]).run(&mut tx).await.unwrap();
    tx.commit().await.unwrap();

    assert!(matches!(Db::open(&database.url).await, Err(Error::DatabaseTooNew(9999))));
}
