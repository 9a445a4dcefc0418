//! Effects on their way out: retries, order, receipts, the relay and shadow mode.

use std::{process::Command, time::Duration};

use desk::{
    db::{Db, sql},
    upkeep::Health,
};
use http::StatusCode;
use model::{Cause, DAY, Decision, EffectNumber, MINUTE};
use simulator::{Backend, Endpoint, Fault, Inbox};
use testkit::{Database, on_both};

use crate::harness::{TOKEN, TestDesk, World};

on_both!(
    a_lost_reply_is_retried_under_the_same_id,
    a_failing_purchase_keeps_its_order_and_stalls_no_other,
    a_dead_destination_parks_its_effects_and_stalls_no_other,
    a_retry_covers_a_backlog_of_any_size,
    a_shortfall_opens_one_review,
    effect_ids_survive_the_loss_of_the_database,
    the_relay_forwards_each_event_once_and_leaves_out_refunds,
    leaving_shadow_mode_flushes_nothing,
    effects_owed_to_a_removed_destination_are_reported_and_kept,
);

fn types(backend: &Backend) -> Vec<String> {
    backend.effects().iter().map(|effect| effect["type"].as_str().unwrap().to_owned()).collect()
}

async fn a_lost_reply_is_retried_under_the_same_id(database: Database) {
    let (desk, backend) = TestDesk::with_backend(database).await;
    let apple = &desk.world.stores.apple;
    backend.lose_replies(1);

    desk.send("ios", &apple.buy(&apple.consumable("coins.100", 4990).customer(TOKEN))).await;
    desk.work().await;
    desk.wait(Duration::from_secs(4)).await;
    assert_eq!(backend.attempts().len(), 1);
    desk.wait(Duration::from_secs(2)).await;
    desk.wait(DAY).await;

    let effect = desk.feed().await.remove(0);
    let ids = Vec::from_iter(
        backend.attempts().iter().map(|attempt| attempt.webhook.header("webhook-id").unwrap().to_owned()),
    );
    assert_eq!((ids, backend.balance(TOKEN)), (vec![effect.id; 2], 100));
    let attempts = desk.attempts(vec![effect.number]).await.unwrap();
    assert!(attempts[0].problem.is_some());
    assert_eq!(attempts[1].receipt.unwrap().balance, Some(100));
    desk.finish().await;
}

async fn a_failing_purchase_keeps_its_order_and_stalls_no_other(database: Database) {
    let (desk, backend) = TestDesk::with_backend(database).await;
    let apple = &desk.world.stores.apple;
    let [stuck, other] = [990, 4990].map(|price| apple.consumable("coins.100", price).customer(TOKEN));
    backend.set_status_for(&stuck.transaction_id, StatusCode::INTERNAL_SERVER_ERROR);

    for webhook in [apple.buy(&stuck), apple.refund(&stuck), apple.reverse_refund(&stuck), apple.buy(&other)]
    {
        desk.send("ios", &webhook).await;
    }
    desk.work().await;
    assert_eq!((types(&backend), backend.attempts().len()), (vec!["purchase.recorded".to_owned()], 2));
    backend.set_status_for(&stuck.transaction_id, StatusCode::OK);
    desk.wait(MINUTE).await;

    assert_eq!(types(&backend)[1..], ["purchase.recorded", "refund.granted", "refund.reversed"]);
    desk.finish().await;
}

async fn a_dead_destination_parks_its_effects_and_stalls_no_other(database: Database) {
    let world = World::new(database).await;
    let (dead, alive) = (
        Backend::start(world.clock.clock()).await.unwrap(),
        Backend::start(world.clock.clock()).await.unwrap(),
    );
    let desk = world
        .open(format!("{}{}{}", world.ios(), dead.destination("dead"), alive.destination("alive")))
        .await;
    dead.set_status(StatusCode::BAD_GATEWAY);

    desk.send("ios", &world.stores.apple.buy(&world.stores.apple.consumable("coins.100", 4990))).await;
    for _ in 0..20 {
        desk.wait(DAY * 3).await;
    }
    assert_eq!((dead.attempts().len(), alive.attempts().len()), (13, 1));

    dead.set_status(StatusCode::OK);
    assert_eq!(desk.retry_failed("dead", "agent").await.unwrap(), 1);
    assert_eq!(desk.replay("alive", EffectNumber(0)..=EffectNumber(i64::MAX), "agent").await.unwrap(), 1);
    desk.work().await;
    assert_eq!((dead.effects().len(), alive.effects().len(), alive.attempts().len()), (1, 1, 2));
    let attempts = desk.attempts(vec![desk.feed().await[0].number]).await.unwrap();
    assert_eq!(attempts.iter().filter(|attempt| attempt.replayed_by.as_deref() == Some("agent")).count(), 2);
    desk.finish().await;
}

async fn a_retry_covers_a_backlog_of_any_size(database: Database) {
    let (desk, _backend) = TestDesk::with_backend(database).await;
    let db = Db::open(&desk.world.database.url).await.unwrap();
    let mut tx = db.write().await.unwrap();
    // Every other purchase is parked. The rest have yet to be tried.
    let backlog = "WITH RECURSIVE ids (id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM ids WHERE id < 9000)
        INSERT INTO outbox (destination, purchase_id, ordinal, attempts, due_at)
        SELECT 'backend', id, 0, id % 2 * 13, NULLIF(id % 2, 1) FROM ids";
    sql(backlog).run(&mut tx).await.unwrap();
    tx.commit().await.unwrap();
    assert_eq!(desk.due().await.unwrap().parked, 4500);

    assert_eq!(desk.retry_failed("backend", "agent").await.unwrap(), 4500);
    assert_eq!(desk.due().await.unwrap().parked, 0);
}

async fn a_shortfall_opens_one_review(database: Database) {
    let (desk, backend) = TestDesk::with_backend(database).await;
    let apple = &desk.world.stores.apple;
    let purchase = apple.consumable("coins.100", 4990).customer(TOKEN);
    desk.send("ios", &apple.buy(&purchase)).await;
    desk.work().await;
    backend.spend(TOKEN, 40);

    desk.send("ios", &apple.refund(&purchase)).await;
    desk.work().await;
    desk.replay("backend", EffectNumber(0)..=EffectNumber(i64::MAX), "agent").await.unwrap();
    desk.wait(MINUTE).await;

    assert_eq!(desk.open_causes().await, [Cause::Shortfall]);
    desk.finish().await;
}

async fn effect_ids_survive_the_loss_of_the_database(database: Database) {
    let fresh = database.another().await;
    let world = World::new(database).await;
    let refund = world.stores.apple.refund(&world.stores.apple.consumable("coins.100", 4990));

    let mut ids = Vec::new();
    for database in [&world.database, &fresh] {
        let desk = world.open_on(database, world.ios()).await;
        desk.send("ios", &refund).await;
        ids.push(desk.feed().await.remove(0).id);
        desk.finish().await;
    }
    assert_eq!(ids[0], ids[1]);
}

async fn the_relay_forwards_each_event_once_and_leaves_out_refunds(database: Database) {
    let world = World::new(database).await;
    let handler = Inbox::start().await.unwrap();
    let source = world.ios().with(&format!("relay.url = '{}'", handler.url()));
    let (desk, apple) = (world.open(&source).await, &world.stores.apple);
    let purchase = apple.consumable("coins.100", 4990);
    let (sale, refund) = (apple.buy(&purchase), apple.refund(&purchase));
    handler.reply_with(StatusCode::SERVICE_UNAVAILABLE, "");

    for webhook in [&sale, &sale, &refund] {
        desk.send("ios", webhook).await;
    }
    desk.work().await;
    desk.finish().await;
    handler.reply_with(StatusCode::OK, "");
    let desk = world.open(source.with("relay.refunds = true")).await;
    desk.wait(MINUTE).await;
    let reversal = apple.reverse_refund(&purchase);
    desk.send("ios", &reversal).await;
    desk.wait(DAY).await;

    let bodies = Vec::from_iter(handler.received().into_iter().map(|request| request.body));
    assert!(
        bodies == [sale.body.clone(), sale.body, reversal.body],
        "one failure, its retry, and the reversal"
    );
    desk.finish().await;
}

async fn leaving_shadow_mode_flushes_nothing(database: Database) {
    let world = World::new(database).await;
    let backend = Backend::start(world.clock.clock()).await.unwrap();
    let config = |shadow| {
        format!("{}{}", world.ios().with(&format!("shadow = {shadow}")), backend.destination("backend"))
    };
    let (desk, apple) = (world.open(config(true)).await, &world.stores.apple);
    let purchase = apple.consumable("coins.100", 4990);
    let refund = apple.refund(&purchase);
    desk.send("ios", &refund).await;
    desk.work().await;
    desk.finish().await;

    let desk = world.open(config(false)).await;
    desk.send("ios", &apple.reissue(&refund)).await;
    assert_eq!(
        desk.charge("ios", &purchase.transaction_id).await.refunded().unwrap().to_string(),
        "4.99 USD"
    );
    desk.send("ios", &apple.reverse_refund(&purchase)).await;
    desk.work().await;
    assert_eq!((desk.told().await, backend.attempts().len()), (vec![], 0));
    assert_eq!(desk.open_causes().await, [Cause::ChangedWhileWithheld]);

    desk.decide_only(Decision::Release).await;
    desk.work().await;
    assert_eq!(types(&backend), ["refund.reversed"]);
    desk.finish().await;
}

async fn effects_owed_to_a_removed_destination_are_reported_and_kept(database: Database) {
    let (desk, backend) = TestDesk::with_backend(database).await;
    let world = desk.world.clone();
    desk.send("ios", &world.stores.apple.refund(&desk.coins())).await;
    desk.close().await;

    let desk = world.open(world.ios()).await;
    desk.work().await;
    let checks = desk.check().await.unwrap();
    assert!(checks.iter().any(|it| it.subject == "destinations.backend" && it.health == Health::Doubtful));
    desk.close().await;

    let desk = world.open(format!("{}{}", world.ios(), backend.destination("backend"))).await;
    desk.work().await;
    assert_eq!(types(&backend), ["refund.granted"]);
    desk.finish().await;
}

#[tokio::test]
async fn the_example_receiver_takes_back_units_that_were_learned_late() {
    const APPLY: &str = "import json, sqlite3, sys, receiver
db = sqlite3.connect(':memory:')
db.executescript(receiver.SCHEMA)
for effect in json.loads(sys.argv[1]) * 2:
    receiver.apply(db, effect)
print(receiver.balance(db, 'ana'))";
    let world = World::new(Database::sqlite()).await;
    let (desk, google) = (world.open(world.android().with_api()).await, &world.stores.google);
    let [kept, refunded, announced_late] =
        [(); 3].map(|()| google.one_time("coins.100", 4_990_000).customer("ana"));
    let late = google.buy(&announced_late);
    world.stores.api.fail_always(Endpoint::GoogleToken, Fault::ServerError);
    for webhook in
        [google.buy(&kept), google.buy(&refunded), google.refund(&refunded), google.refund(&announced_late)]
    {
        desk.send("android", &webhook).await;
    }
    desk.wait(5 * MINUTE).await;
    assert_eq!(desk.told().await, ["refund.granted"; 2]);
    world.stores.api.heal(Endpoint::GoogleToken);
    desk.wait(MINUTE).await;
    desk.send("android", &late).await;
    desk.work().await;

    let python = std::env::var("TEST_PYTHON").expect("run the tests with scripts/test");
    let output = Command::new(python)
        .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples"))
        .args(["-B", "-c", APPLY, &serde_json::to_string(&desk.feed().await).unwrap()])
        .output()
        .unwrap();
    assert_eq!(output.stdout.trim_ascii(), b"100", "{output:?}");
    desk.finish().await;
}
