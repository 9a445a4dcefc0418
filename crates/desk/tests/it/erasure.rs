//! Erasing a customer.

use desk::{
    Error,
    db::{self, Db, sql},
    intake::Outcome,
};
use model::{Decision, Environment, EventId, MINUTE};
use providers::Receipt;
use serde_json::json;
use simulator::Webhook;
use testkit::{Database, on_both};

use crate::harness::{TOKEN, World};

on_both!(
    erasure_removes_a_customers_ids_and_bodies_and_nobody_elses,
    erasure_removes_every_kind_of_note,
    notes_on_a_purchase_that_they_claimed_in_vain_go_too,
    usage_goes_with_the_customer_of_each_charge,
    someone_known_only_from_a_rejected_delivery_can_be_erased,
);

const OTHER_TOKEN: &str = "11111111-4cdb-47cc-936d-99d65f608138";

async fn erasure_removes_a_customers_ids_and_bodies_and_nobody_elses(database: Database) {
    let world = World::new(database).await;
    let (desk, apple) = (world.open_all().await, &world.stores.apple);
    let stranger = apple.for_app("com.example.other", 99);
    let send_about = async |token: &str| {
        let purchase = apple.consumable("coins.100", 4990).customer(token);
        let refund = apple.refund(&purchase);
        let unknown = world.stores.stripe.publish("customer.updated", true, json!({ "id": token }));
        let received = [
            desk.send("ios", &refund).await,
            desk.send("web", &unknown).await,
            desk.try_send("ios", &stranger.refund(&purchase)).await,
        ];
        (purchase, refund, received)
    };
    let (purchase, refund, theirs) = send_about(TOKEN).await;
    let (.., others) = send_about(OTHER_TOKEN).await;
    let receipt = Receipt::SignedTransaction(apple.receipt(&purchase));
    desk.verify_purchase("ios", &receipt, Environment::Production, Some("user-4711")).await.unwrap();
    let told = desk.told().await;

    let erased = desk.erase_customer(&format!(" {} ", TOKEN.to_uppercase()), "test").await.unwrap();

    assert_eq!((erased.ids, erased.purchases, erased.bodies), (2, 1, 3));
    for (theirs, others) in theirs.iter().zip(&others) {
        assert!(!desk.has_body(theirs).await && desk.has_body(others).await);
    }
    for id in [TOKEN, "user-4711"] {
        assert!(matches!(desk.erase_customer(id, "test").await, Err(Error::NotFound)));
    }
    assert_eq!(desk.send("ios", &refund).await.outcome, Some(Outcome::Duplicate));
    assert_eq!(desk.body(EventId(theirs[0].id.0)).await.unwrap(), None);
    let named = Vec::from_iter(desk.feed().await.into_iter().filter_map(|effect| effect.customer_id));
    assert_eq!(named, [OTHER_TOKEN]);
    if !world.database.is_postgres() {
        let file = world.database.folder().join("backup.db");
        db::back_up(&world.database.url, &file).await.unwrap();
        let everything = String::from_utf8_lossy(&std::fs::read(file).unwrap()).into_owned();
        assert_eq!([TOKEN, "user-4711", OTHER_TOKEN].map(|id| everything.contains(id)), [false, false, true]);
    }

    desk.send("ios", &apple.reissue(&refund)).await;
    assert_eq!(desk.told().await, told);
    desk.finish().await;
}

async fn erasure_removes_every_kind_of_note(database: Database) {
    let world = World::new(database).await;
    let (desk, wechat) = (world.open_all().await, &world.stores.wechat);
    let order = wechat.order(3000);
    desk.send("shop", &wechat.pay(&order)).await;
    desk.send("shop", &wechat.refund(&order.refund(3000))).await;
    let review = desk.open_reviews().await[0].id;
    desk.add_review_note(review, "rang them", "agent").await.unwrap();
    desk.decide_only(Decision::Release).await;
    desk.add_note(desk.find_customer(&order.openid).await.unwrap(), "moved house", "agent").await.unwrap();
    let db = Db::open(&world.database.url).await.unwrap();
    let notes = async || {
        let facts: Vec<Vec<u8>> = sql("SELECT fact FROM facts").all(&db).await.unwrap();
        let rows = sql("SELECT (SELECT COUNT(*) FROM review_notes) + (SELECT COUNT(*) FROM customer_notes)");
        facts.iter().filter(|fact| String::from_utf8_lossy(fact).contains("checked")).count()
            + rows.one::<usize>(&db).await.unwrap()
    };
    assert_eq!(notes().await, 3);

    let erased = desk.erase_customer(&order.openid, "test").await.unwrap();

    assert_eq!((erased.bodies, notes().await), (2, 0));
    assert_eq!(desk.open_causes().await, []);
    desk.finish().await;
}

async fn notes_on_a_purchase_that_they_claimed_in_vain_go_too(database: Database) {
    let world = World::new(database).await;
    let (desk, apple) = (world.open(world.ios()).await, &world.stores.apple);
    let purchase = apple.non_consumable("pro", 9990);
    let bought = desk.send("ios", &apple.buy(&purchase)).await;
    let receipt = Receipt::SignedTransaction(apple.receipt(&purchase));
    let claim = async |id| desk.verify_purchase("ios", &receipt, Environment::Production, Some(id)).await;
    let owner = claim("owner").await.unwrap().customer.unwrap();
    claim("rival").await.unwrap_err();
    let review = desk.decide_only(Decision::AssignTo(owner)).await;
    desk.add_review_note(review, "rival@example.com wrote in", "agent").await.unwrap();

    let erased = desk.erase_customer("rival", "test").await.unwrap();

    let case = desk.review(review).await.unwrap();
    assert_eq!((erased.purchases, case.notes.len()), (0, 0));
    assert_eq!(Vec::from_iter(case.decisions().map(|(.., decided)| &decided.note)), [""]);
    assert!(case.record.customer == Some(owner) && desk.has_body(&bought).await);
    desk.finish().await;
}

async fn usage_goes_with_the_customer_of_each_charge(database: Database) {
    let world = World::new(database).await;
    let (desk, apple) = (world.open(world.ios()).await, &world.stores.apple);
    let first = apple.subscription("pro", 9990).customer(TOKEN);
    desk.send("ios", &apple.buy(&first)).await;
    world.advance(MINUTE);
    let (second, renewal) = apple.renew(&first.clone().customer(OTHER_TOKEN));
    desk.send("ios", &renewal).await;
    let statements = [&first, &second].map(|charge| {
        let usage = serde_json::from_value(json!({ "delivered": true, "consented": true })).unwrap();
        ("ios".to_owned(), charge.transaction_id.clone(), usage)
    });
    desk.state_usage(Environment::Production, &statements).await.unwrap();

    desk.erase_customer(TOKEN, "test").await.unwrap();

    let db = Db::open(&world.database.url).await.unwrap();
    let left = sql("SELECT charge_id FROM usages UNION ALL SELECT charge_id FROM consents");
    assert_eq!(left.all::<String>(&db).await.unwrap(), [second.transaction_id.as_str(); 2]);
    desk.finish().await;
}

async fn someone_known_only_from_a_rejected_delivery_can_be_erased(database: Database) {
    let world = World::new(database).await;
    let desk = world.open(world.ios()).await;
    let stranger = world.stores.apple.for_app("com.example.other", 99);
    let theirs = desk.try_send("ios", &stranger.buy(&stranger.consumable("pro", 990).customer(TOKEN))).await;
    let cut_short = desk.try_send("ios", &Webhook::new(vec![b'x'; 5000])).await;

    assert!(matches!(desk.erase_customer(OTHER_TOKEN, "test").await, Err(Error::NotFound)));
    assert!(desk.has_body(&theirs).await && desk.has_body(&cut_short).await);
    let erased = desk.erase_customer(TOKEN, "test").await.unwrap();

    assert_eq!((erased.ids, erased.bodies, desk.has_body(&theirs).await), (0, 2, false));
    desk.finish().await;
}
