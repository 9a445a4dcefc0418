//! The finance export.

use desk::{
    finance::{Export, Separators},
    ledger::Measure,
    queries::reports::ReportFilter,
};
use futures::{TryStreamExt, future::join_all};
use jiff::tz::TimeZone;
use model::{DAY, Decision, Environment, HOUR, MINUTE, Share, Timestamp};
use providers::Receipt;
use testkit::{Database, on_both};

use crate::harness::{TestDesk, World};

on_both!(
    the_export_has_a_row_for_each_movement_at_the_stores_time,
    a_refund_that_was_undone_before_it_arrived_still_has_its_rows,
    each_partial_void_keeps_its_own_time,
    a_refund_has_its_row_while_two_customers_claim_the_purchase,
    an_abnormal_refund_has_a_row_once_staff_say_that_it_was_paid,
    a_partial_void_that_staff_sized_keeps_its_row_when_the_rest_is_refunded,
    asking_the_store_does_not_move_a_reversal,
    a_refund_that_is_held_after_it_took_effect_stays_in_the_export_and_the_report,
    each_charge_names_its_own_customer,
    the_export_has_amounts_that_were_learned_late,
    the_export_continues_past_one_batch,
);

fn everything() -> Export {
    Export {
        period: Timestamp::default()..Timestamp::from_millis(i64::MAX),
        zone: TimeZone::get("Asia/Shanghai").unwrap(),
        source: None,
        separators: Separators::Comma,
    }
}

/// The file's rows without its header.
async fn export(desk: &TestDesk, export: Export) -> Vec<Vec<String>> {
    let delimiter = if export.separators == Separators::Comma { b',' } else { b';' };
    let file = desk.finance_csv(export, "viewer").await.unwrap().try_concat().await.unwrap();
    assert!(file.starts_with("\u{feff}time".as_bytes()) && file.ends_with(b"\r\n"));
    csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .from_reader(&file[..])
        .deserialize()
        .map(Result::unwrap)
        .collect()
}

fn in_short(rows: &[Vec<String>]) -> Vec<String> {
    rows.iter().map(|row| row[..5].join(" ")).collect()
}

async fn the_export_has_a_row_for_each_movement_at_the_stores_time(database: Database) {
    let world = World::new(database).await;
    let desk = world.open_all().await;
    let apple = &world.stores.apple;
    let purchase = apple.consumable("=金币,\"100\"", 10_000).customer("007");
    let (start, mut webhooks) = (desk.now(), vec![apple.buy(&purchase)]);
    for step in 0..3 {
        world.advance(HOUR * 3);
        webhooks.push(match step {
            0 => apple.refund_prorated(&purchase, 25_000),
            1 => apple.refund(&purchase),
            _ => apple.reverse_refund(&purchase),
        });
    }
    webhooks.extend([apple.reissue(&webhooks[2]), apple.refund(&purchase.clone().sandbox())]);
    world.advance(DAY * 3);
    for webhook in &webhooks {
        desk.send("ios", webhook).await;
    }

    let rows = export(&desk, everything()).await;
    assert_eq!(
        in_short(&rows),
        [
            "2027-01-04 20:00:00 UTC+08:00 sale 10.00 USD",
            "2027-01-04 23:00:00 UTC+08:00 refund -2.50 USD",
            "2027-01-05 02:00:00 UTC+08:00 refund -7.50 USD",
            "2027-01-05 05:00:00 UTC+08:00 refund_reversal 10.00 USD",
        ]
    );
    let id = format!("{}\t", purchase.transaction_id);
    assert_eq!(rows[0][5..11], ["App Store", "ios", "'=金币,\"100\"", "007\t", &id, &id]);

    let period = start + HOUR..start + HOUR * 4;
    let rows = export(&desk, Export { period, separators: Separators::Semicolon, ..everything() }).await;
    assert_eq!(in_short(&rows), ["2027-01-04 23:00:00 UTC+08:00 refund -2,50 USD"]);
    assert_eq!(export(&desk, Export { source: Some("web".to_owned()), ..everything() }).await.len(), 0);
    desk.finish().await;
}

async fn a_refund_that_was_undone_before_it_arrived_still_has_its_rows(database: Database) {
    let world = World::new(database).await;
    let desk = world.open_all().await;
    let (apple, stripe) = (&world.stores.apple, &world.stores.stripe);
    let (purchase, refund) = (apple.consumable("coins.100", 4990), stripe.charge(1200).refund(500));
    let granted = (apple.refund(&purchase), stripe.refund(&refund));
    world.advance(DAY);

    desk.send("ios", &apple.reverse_refund(&purchase)).await;
    desk.send("ios", &granted.0).await;
    desk.send("web", &stripe.notify(&refund, "failed")).await;
    desk.send("web", &stripe.retry(&granted.1)).await;

    assert_eq!(
        in_short(&export(&desk, everything()).await),
        [
            "2027-01-04 20:00:00 UTC+08:00 refund -4.99 USD",
            "2027-01-05 20:00:00 UTC+08:00 refund_reversal 4.99 USD",
            "2027-01-04 20:00:00 UTC+08:00 refund -5.00 USD",
            "2027-01-05 20:00:00 UTC+08:00 refund_reversal 5.00 USD",
        ]
    );
    desk.finish().await;
}

async fn each_partial_void_keeps_its_own_time(database: Database) {
    let world = World::new(database).await;
    let (desk, google) = (world.open(world.android().with_api()).await, &world.stores.google);
    let purchase = google.one_time("coins.100", 6_000_000).quantity(6);
    let receipt = Receipt::PurchaseToken(purchase.token.clone());

    for quantity in [1, 2] {
        let void = google.refund_quantity(&purchase, quantity);
        world.advance(10 * MINUTE);
        desk.send("android", &google.retry(&void)).await;
        desk.work().await;
        desk.verify_purchase("android", &receipt, Environment::Production, None).await.unwrap();
        world.advance(DAY);
    }

    assert_eq!(
        in_short(&export(&desk, everything()).await)[1..],
        ["2027-01-04 20:00:00 UTC+08:00 refund -1.00 USD", "2027-01-05 20:10:00 UTC+08:00 refund -2.00 USD"]
    );
    desk.finish().await;
}

async fn a_refund_has_its_row_while_two_customers_claim_the_purchase(database: Database) {
    let world = World::new(database).await;
    let (desk, apple) = (world.open(world.ios()).await, &world.stores.apple);
    let purchase = apple.consumable("coins.100", 4990);
    let receipt = Receipt::SignedTransaction(apple.receipt(&purchase));
    let claim =
        async |customer| desk.verify_purchase("ios", &receipt, Environment::Production, Some(customer)).await;
    claim("user-1").await.unwrap();
    claim("user-2").await.unwrap_err();

    desk.send("ios", &apple.refund(&purchase)).await;

    let rows = export(&desk, everything()).await;
    assert_eq!(Vec::from_iter(rows.iter().map(|row| &row[3])), ["4.99", "-4.99"]);
    desk.finish().await;
}

async fn an_abnormal_refund_has_a_row_once_staff_say_that_it_was_paid(database: Database) {
    let world = World::new(database).await;
    let (desk, wechat) = (world.open(world.shop()).await, &world.stores.wechat);
    let refund = wechat.order(6800).refund(3000);
    desk.send("shop", &wechat.abnormal(&refund)).await;
    desk.send("shop", &wechat.return_to_merchant(&refund)).await;
    assert_eq!(export(&desk, everything()).await.len(), 0);

    world.advance(DAY);
    desk.decide_only(Decision::CustomerPaid).await;

    let rows = export(&desk, everything()).await;
    assert_eq!(in_short(&rows), ["2027-01-05 20:00:00 UTC+08:00 refund -30.00 CNY"]);
    desk.finish().await;
}

async fn a_partial_void_that_staff_sized_keeps_its_row_when_the_rest_is_refunded(database: Database) {
    let world = World::new(database).await;
    let (desk, google) = (world.open(world.android()).await, &world.stores.google);
    let purchase = google.one_time("coins.100", 6_000_000).quantity(6);
    desk.send("android", &google.refund_quantity(&purchase, 2)).await;
    world.advance(HOUR);
    desk.decide_only(Decision::ReleaseShare(Share::new(2, 6))).await;
    world.advance(DAY);

    desk.send("android", &google.refund(&purchase)).await;

    let rows = export(&desk, everything()).await;
    assert_eq!(
        Vec::from_iter(rows.iter().map(|row| &row[0])),
        ["2027-01-04 20:00:00", "2027-01-05 21:00:00"]
    );
    desk.finish().await;
}

async fn asking_the_store_does_not_move_a_reversal(database: Database) {
    let world = World::new(database).await;
    let (desk, stripe) = (world.open(world.web().with_api()).await, &world.stores.stripe);
    let refund = stripe.charge(1200).refund(500);
    desk.send("web", &stripe.refund(&refund)).await;
    world.advance(DAY);
    desk.send("web", &stripe.notify(&refund, "failed")).await;

    desk.query_review(desk.open_reviews().await[0].id, "agent").await.unwrap();

    assert_eq!(
        in_short(&export(&desk, everything()).await),
        [
            "2027-01-04 20:00:00 UTC+08:00 refund -5.00 USD",
            "2027-01-05 20:00:00 UTC+08:00 refund_reversal 5.00 USD",
        ]
    );
    desk.finish().await;
}

async fn a_refund_that_is_held_after_it_took_effect_stays_in_the_export_and_the_report(database: Database) {
    let world = World::new(database).await;
    let (desk, wechat) = (world.open(world.shop()).await, &world.stores.wechat);
    let refund = wechat.order(1000).refund(500);
    desk.register(&refund).await;
    desk.send("shop", &wechat.refund(&refund)).await;

    desk.register(&refund.with_amount(400)).await;

    assert_eq!(desk.open_reviews().await.len(), 1);
    let rows = export(&desk, everything()).await;
    assert_eq!(in_short(&rows), ["2027-01-04 20:00:00 UTC+08:00 refund -5.00 CNY"]);
    let report = desk.report(&ReportFilter::default()).await.unwrap();
    let refunded = report.products.iter().filter(|it| it.measure == Measure::Refunded);
    assert_eq!(Vec::from_iter(refunded.map(|it| it.money().unwrap().to_string())), ["5.00 CNY"]);
    desk.finish().await;
}

async fn each_charge_names_its_own_customer(database: Database) {
    let world = World::new(database).await;
    let (desk, apple) = (world.open(world.ios()).await, &world.stores.apple);
    let first = apple.subscription("monthly", 4990).customer("user-1");
    desk.send("ios", &apple.buy(&first)).await;
    world.advance(DAY);
    desk.send("ios", &apple.renew(&first.customer("user-2")).1).await;

    let rows = export(&desk, everything()).await;
    assert_eq!(Vec::from_iter(rows.iter().map(|row| &row[8])), ["user-1", "user-2"]);
    desk.finish().await;
}

async fn the_export_has_amounts_that_were_learned_late(database: Database) {
    let world = World::new(database).await;
    let desk = world.open(world.ios()).await;
    let apple = &world.stores.apple;
    let purchase = apple.consumable("coins.100", 4990);
    let (bought, refund) = (apple.buy(&purchase), apple.refund(&purchase));
    let without_price = apple.edit_transaction(&refund, |it| _ = it.as_object_mut().unwrap().remove("price"));
    let amounts =
        async || Vec::from_iter(export(&desk, everything()).await.into_iter().map(|row| row[3].clone()));

    desk.send("ios", &without_price).await;
    assert_eq!(amounts().await, [""]);
    desk.send("ios", &bought).await;
    assert_eq!(amounts().await, ["4.99", "-4.99"]);
    desk.finish().await;
}

async fn the_export_continues_past_one_batch(database: Database) {
    let world = World::new(database).await;
    let desk = world.open(world.web()).await;
    let stripe = &world.stores.stripe;
    let webhooks = Vec::from_iter((0..510).map(|_| stripe.pay(&stripe.charge(100))));
    for webhooks in webhooks.chunks(100) {
        join_all(webhooks.iter().map(|webhook| desk.send("web", webhook))).await;
    }

    let rows = export(&desk, everything()).await;
    let charges = std::collections::BTreeSet::from_iter(rows.iter().map(|row| &row[10]));
    assert_eq!((rows.len(), charges.len()), (510, 510));
    desk.finish().await;
}
