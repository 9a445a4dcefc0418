use desk::{
    db::{Db, sql},
    intake::{MAX_BODY_BYTES, Outcome, Stats},
};
use futures::future::join_all;
use model::{Cause, EffectNumber, Environment, EventId, RefundState};
use simulator::Webhook;
use testkit::{Database, on_both};

use crate::harness::World;

on_both!(
    a_puzzling_sandbox_event_opens_no_production_review,
    fifty_copies_across_two_instances_act_once,
    the_same_refund_under_two_event_ids_acts_once,
    a_reversal_that_overtakes_its_refund_moves_nothing,
    a_growing_prorated_refund_moves_only_the_difference,
    sandbox_never_touches_production,
    a_body_is_kept_byte_for_byte,
    an_apple_body_takes_under_600_bytes,
    puzzling_events_are_acknowledged_and_share_one_review,
    rejections_are_capped_for_each_cause,
);

async fn fifty_copies_across_two_instances_act_once(database: Database) {
    let world = World::new(database).await;
    let desks = [world.open(world.ios()).await, world.open(world.ios()).await];
    let refund = world.stores.apple.refund(&world.stores.apple.consumable("coins.100", 4990));

    let received = join_all((0..50).map(|n| desks[n % 2].send("ios", &refund))).await;

    assert_eq!(received.iter().filter(|r| r.outcome == Some(Outcome::New)).count(), 1);
    let [desk, other] = desks;
    assert_eq!(
        desk.stats().await.unwrap(),
        Stats { deliveries: 50, events: 1, duplicates: 49, rejected: 0, purchases: 1 }
    );
    assert_eq!(desk.told().await, ["refund.granted 4.99 USD 100 coins"]);
    other.close().await;
    desk.finish().await;
}

async fn the_same_refund_under_two_event_ids_acts_once(database: Database) {
    let world = World::new(database).await;
    let desk = world.open_all().await;
    let stores = &world.stores;
    let apple = stores.apple.refund(&stores.apple.consumable("coins.100", 4990));
    let google = stores.google.refund(&stores.google.one_time("coins.100", 4_990_000));
    let stripe = stores.stripe.refund(&stores.stripe.charge(1200).refund(500));

    for (source, first, second) in [
        ("ios", &apple, stores.apple.reissue(&apple)),
        ("android", &google, stores.google.reissue(&google)),
        ("web", &stripe, stores.stripe.reissue(&stripe)),
    ] {
        assert_eq!(desk.send(source, first).await.outcome, Some(Outcome::New));
        assert_eq!(desk.send(source, &second).await.outcome, Some(Outcome::New));
    }

    assert_eq!(
        desk.told().await,
        ["refund.granted 4.99 USD 100 coins", "refund.granted", "refund.granted 5.00 USD"]
    );
    desk.finish().await;
}

async fn a_reversal_that_overtakes_its_refund_moves_nothing(database: Database) {
    let world = World::new(database).await;
    let desk = world.open(world.ios()).await;
    let apple = &world.stores.apple;
    let purchase = apple.consumable("coins.100", 4990);
    let (refund, reversal) = (apple.refund(&purchase), apple.reverse_refund(&purchase));

    desk.send("ios", &reversal).await;
    desk.send("ios", &refund).await;

    assert_eq!(desk.refund_states("ios", &purchase.transaction_id).await, [RefundState::Reversed]);
    assert_eq!(desk.told().await, [""; 0]);
    desk.finish().await;
}

async fn a_growing_prorated_refund_moves_only_the_difference(database: Database) {
    let world = World::new(database).await;
    let desk = world.open(world.ios()).await;
    let apple = &world.stores.apple;
    let purchase = apple.consumable("coins.100", 10_000).quantity(2);

    desk.send("ios", &apple.refund_prorated(&purchase, 25_000)).await;
    desk.send("ios", &apple.refund(&purchase)).await;
    desk.send("ios", &apple.reverse_refund(&purchase)).await;

    let price = desk.charge("ios", &purchase.transaction_id).await.payment.price.unwrap();
    let share = |part| price.share(model::Share::new(part, 4));
    let expected = [
        format!("refund.granted {} 50 coins", share(1)),
        format!("refund.granted {} 150 coins", share(3)),
        format!("refund.reversed {price} 200 coins"),
    ];
    assert_eq!(desk.told().await, expected);
    desk.finish().await;
}

async fn sandbox_never_touches_production(database: Database) {
    let world = World::new(database).await;
    let desk = world.open(world.ios()).await;
    let apple = &world.stores.apple;
    let purchase = apple.consumable("coins.100", 4990);

    desk.send("ios", &apple.buy(&purchase)).await;
    desk.send("ios", &apple.refund(&purchase.clone().sandbox())).await;

    assert_eq!(desk.told().await, ["purchase.recorded 4.99 USD 100 coins"]);
    assert_eq!(desk.charge("ios", &purchase.transaction_id).await.refunds, []);
    assert_eq!(desk.effects(Environment::Sandbox, EffectNumber(0), 10).await.unwrap().len(), 1);
    desk.finish().await;
}

async fn a_body_is_kept_byte_for_byte(database: Database) {
    let world = World::new(database).await;
    let desk = world.open_all().await;
    let stores = &world.stores;
    let apple = || stores.apple.buy(&stores.apple.subscription("pro", 9990));
    // With its dots escaped, no JWS is found to peel. With the padding, it is as large as a body can be.
    let mut unusual = String::from_utf8(apple().body.to_vec()).unwrap().replace('.', r"\u002e");
    unusual.push_str(&" ".repeat(MAX_BODY_BYTES - unusual.len()));
    for (source, webhook) in [
        ("ios", apple()),
        ("ios", Webhook::new(unusual)),
        ("shop", stores.wechat.pay(&stores.wechat.order(100))),
    ] {
        let event = EventId(desk.send(source, &webhook).await.id.0);
        assert_eq!(desk.body(event).await.unwrap().unwrap(), webhook.body);
    }
    desk.finish().await;
}

async fn an_apple_body_takes_under_600_bytes(database: Database) {
    let world = World::new(database).await;
    let (desk, apple) = (world.open(world.ios()).await, &world.stores.apple);
    let purchase = apple.subscription("pro", 9990).customer("7e3fb20b-4cdb-47cc-936d-99d65f608138");
    desk.send("ios", &apple.buy(&purchase)).await;

    let db = Db::open(&world.database.url).await.unwrap();
    let size: usize = sql("SELECT length(body) FROM bodies").one(&db).await.unwrap();
    assert!(size < 600, "{size} bytes");
    desk.finish().await;
}

async fn puzzling_events_are_acknowledged_and_share_one_review(database: Database) {
    let world = World::new(database).await;
    let desk = world.open(world.android()).await;
    let stranger = world.stores.google.for_package("com.example.other");

    for _ in 0..3 {
        desk.send("android", &stranger.refund(&stranger.one_time("coins.100", 990_000))).await;
    }

    assert_eq!(desk.open_causes().await, [Cause::Puzzling]);
    assert_eq!((desk.stats().await.unwrap().purchases, desk.told().await.len()), (0, 0));
    desk.finish().await;
}

async fn rejections_are_capped_for_each_cause(database: Database) {
    let world = World::new(database).await;
    let desk = world.open(world.ios()).await;
    let other_app = world.stores.apple.for_app("com.example.other", 1);
    let recoverable = other_app.buy(&other_app.consumable("coins.100", 990));
    assert_eq!(desk.try_send("ios", &recoverable).await.reply.status, 403);

    let junk = simulator::Webhook::new(vec![0; 100_000]);
    for _ in 0..6 {
        join_all((0..100).map(|_| desk.try_send("ios", &junk))).await;
    }

    let db = desk::db::Db::open(&world.database.url).await.unwrap();
    let kept = desk::db::sql(
        "SELECT d.kind, COUNT(*), MAX(length(r.body)) FROM deliveries d
                              JOIN rejections r ON r.delivery_id = d.id GROUP BY d.kind ORDER BY d.kind",
    );
    let expected =
        [("malformed".to_owned(), 500, 1024), ("wrong_recipient".to_owned(), 1, recoverable.body.len())];
    assert_eq!(kept.all::<(String, usize, usize)>(&db).await.unwrap(), expected);
    assert_eq!(desk.stats().await.unwrap().rejected, 601);
    desk.finish().await;
}

async fn a_puzzling_sandbox_event_opens_no_production_review(database: Database) {
    let world = World::new(database).await;
    let (desk, apple) = (world.open(world.ios()).await, &world.stores.apple);

    desk.send("ios", &apple.notify("SOMETHING_NEW", None, &apple.consumable("coins.100", 990).sandbox()))
        .await;

    assert_eq!(desk.open_causes().await, []);
    assert_eq!(
        desk.reviews(Environment::Sandbox, None, &Default::default(), 10).await.unwrap().rows.len(),
        1
    );
    desk.finish().await;
}
