use std::{task::Poll, time::Duration};

use desk::db::{Db, sql};
use futures::{future::join_all, poll};
use testkit::{Database, on_both};

use crate::harness::World;

on_both!(
    a_full_queue_refuses_newcomers_and_still_commits_what_it_holds,
    a_delivery_that_cannot_be_stored_does_not_fail_its_neighbours,
    a_locked_database_is_an_outage_and_a_bad_row_is_not,
);

/// A delivery times out only when it is polled, so the speed of the machine decides nothing here.
async fn a_full_queue_refuses_newcomers_and_still_commits_what_it_holds(database: Database) {
    let world = World::new(database).await;
    let desk = world.open(world.web()).await;
    let webhook = world.stores.stripe.pay(&world.stores.stripe.charge(499));
    let db = Db::open(&world.database.url).await.unwrap();
    let lock = db.write().await.unwrap();

    let mut held = Vec::new();
    let refused = loop {
        assert!(held.len() < 3000, "the queue has no bound");
        let mut sending = Box::pin(desk.send_once("web", &webhook));
        match poll!(&mut sending) {
            Poll::Pending => held.push(sending),
            Poll::Ready(received) => break received,
        }
    };
    assert_eq!(refused.reply.status, 503);
    drop(lock);

    // Deliveries are committed in order, so once a later one is through, so are all that were held.
    let drained = async {
        while desk.send_once("web", &webhook).await.outcome.is_none() {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::time::timeout(model::MINUTE, drained).await.unwrap();
    let replies = join_all(held).await;
    // The writer took one batch out of the queue, and that one may have given up on the lock.
    let queued = &replies[replies.len() - 2048..];
    assert!(queued.iter().all(|received| received.reply.status == 200));
    let stats = desk.stats().await.unwrap();
    assert!(stats.deliveries > queued.len() && stats.events == 1, "{stats:?}");
    desk.finish().await;
}

async fn a_delivery_that_cannot_be_stored_does_not_fail_its_neighbours(database: Database) {
    let world = World::new(database).await;
    let (desk, stripe) = (world.open(world.web()).await, &world.stores.stripe);
    let db = Db::open(&world.database.url).await.unwrap();
    let mut lock = db.write().await.unwrap();
    sql("CREATE UNIQUE INDEX one_of_a_kind ON events (kind) WHERE kind = 'odd'")
        .run(&mut lock)
        .await
        .unwrap();
    let odd = "INSERT INTO events (id, source, key, kind, environment, deliveries) VALUES (1, '', '', 'odd', '', 0)";
    sql(odd).run(&mut lock).await.unwrap();
    let mut webhooks = [(); 10].map(|()| stripe.pay(&stripe.charge(499)));
    webhooks[6] = stripe.edit(&webhooks[6], |event| event["type"] = "odd".into());

    // They queue behind the lock, and so share a batch.
    let mut sending = join_all(webhooks.iter().map(|webhook| desk.try_send("web", webhook)));
    assert!(poll!(&mut sending).is_pending());
    lock.commit().await.unwrap();

    let statuses = Vec::from_iter(sending.await.iter().map(|received| received.reply.status.as_u16()));
    assert_eq!(statuses, [200, 200, 200, 200, 200, 200, 503, 200, 200, 200]);
    assert_eq!(desk.stats().await.unwrap().events, 9);
}

/// Intake halves a batch that fails for any other reason, and each half would wait for the lock again.
async fn a_locked_database_is_an_outage_and_a_bad_row_is_not(database: Database) {
    let (first, second) = (Db::open(&database.url).await.unwrap(), Db::open(&database.url).await.unwrap());
    let mut lock = first.write().await.unwrap();
    if database.is_postgres() {
        sql("SET LOCAL idle_in_transaction_session_timeout = 0").run(&mut lock).await.unwrap();
    }
    assert!(second.write().await.err().unwrap().is_outage());
    assert!(!sql("UPDATE revision SET number = NULL").run(&mut lock).await.unwrap_err().is_outage());
}
