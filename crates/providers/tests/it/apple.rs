use model::{EffectKind::*, EntitlementStatus as Status, Environment, HOUR, MINUTE, RefundState};
use providers::RejectionCause::*;
use serde_json::{Value, json};
use simulator::{
    DAY_MS, Webhook,
    apple::{APP_APPLE_ID, BUNDLE_ID, Chain, NOTIFICATION_TYPES},
};

use crate::{harness::World, ledger::Ledger};

#[tokio::test]
async fn every_documented_type_is_understood_in_both_environments() {
    let world = World::start().await;
    let ios = world.without_api("ios");
    for (kind, subtypes) in NOTIFICATION_TYPES {
        for &subtype in *subtypes {
            let plan = world.apple.subscription("pro", 9990);
            let live = ios.understands(&world.apple.notify(kind, subtype, &plan)).await;
            let test = ios.understands(&world.apple.notify(kind, subtype, &plan.sandbox())).await;
            assert_eq!(live.kind, subtype.map_or(kind.to_string(), |subtype| format!("{kind}.{subtype}")));
            assert_eq!((live.environment, test.environment), (Environment::Production, Environment::Sandbox));
            assert_eq!(test.key, format!("sandbox:{}", test.reference.unwrap()));
        }
    }
}

#[tokio::test]
async fn a_resend_days_later_is_the_same_event_with_the_same_facts() {
    let world = World::start().await;
    let ios = world.without_api("ios");
    let coins = world.apple.consumable("coins", 4990).customer("7E3FB20B-4CDB-47CC-936D-99D65F608138");
    let refund = world.apple.refund(&coins);
    let first = ios.understands(&refund).await;
    assert_eq!(first.reports[0].account.as_deref(), Some("7e3fb20b-4cdb-47cc-936d-99d65f608138"));

    world.clock.advance(6 * DAY_MS);
    for again in [refund.clone(), world.apple.retry(&refund)] {
        let again = ios.understands(&again).await;
        assert_eq!((&again.key, &again.reports), (&first.key, &first.reports));
    }
    assert_ne!(ios.understands(&world.apple.reissue(&refund)).await.key, first.key);
}

#[tokio::test]
async fn a_prorated_refund_and_its_reversal_move_the_same_share() {
    let world = World::start().await;
    let (ios, mut ledger) = (world.without_api("ios"), Ledger::default());
    let coins = world.apple.consumable("coins", 10_000);
    ledger.take(&ios, &world.apple.decline_refund(&coins)).await;
    assert_eq!(ledger.refund_states(), [RefundState::Declined]);
    ledger.take(&ios, &world.apple.refund_prorated(&coins, 25_000)).await;
    ledger.take(&ios, &world.apple.reverse_refund(&coins)).await;
    assert_eq!(ledger.told(RefundGranted), ["2.50 USD"]);
    assert_eq!(ledger.told(RefundReversed), ["2.50 USD"]);
    assert!(ledger.told(PurchaseRecorded).is_empty(), "a charge first seen refunded is not new");
}

#[tokio::test]
async fn a_subscription_is_followed_through_its_life() {
    let world = World::start().await;
    let (ios, mut ledger) = (world.without_api("ios"), Ledger::default());
    let first = world.apple.subscription("basic", 5000);
    ledger.take(&ios, &world.apple.buy(&first)).await;
    world.clock.advance(30 * DAY_MS);
    let (second, renewal) = world.apple.renew(&first);
    ledger.take(&ios, &renewal).await;
    assert_eq!(ledger.take(&ios, &world.apple.refund(&first)).await.status(), Status::Active);
    world.clock.advance(DAY_MS);
    let (third, upgrade) = world.apple.upgrade(&second, "pro", 9000);
    ledger.take(&ios, &upgrade).await;
    assert_eq!(ledger.told(PurchaseRecorded), ["5.00 USD", "5.00 USD", "9.00 USD"]);

    world.clock.advance(30 * DAY_MS);
    ledger.take(&ios, &world.apple.enter_grace(&third)).await;
    assert_eq!(ledger.purchase.entitlement.as_ref().unwrap().status_at(world.now() + HOUR), Status::Grace);
    assert_eq!(ledger.take(&ios, &world.apple.expire(&third)).await.status(), Status::Expired);
}

#[tokio::test]
async fn losing_shared_access_is_not_a_refund() {
    let world = World::start().await;
    let ios = world.without_api("ios");
    let theme = world.apple.non_consumable("theme", 2990).family_shared();
    let (bought, revoked) = (world.apple.buy(&theme), world.apple.revoke(&theme));
    let as_refund = world.apple.edit(&revoked, |payload| payload["notificationType"] = "REFUND".into());
    for ending in [revoked, as_refund] {
        let mut ledger = Ledger::default();
        ledger.take(&ios, &bought).await;
        assert_eq!(ledger.take(&ios, &ending).await.status(), Status::Revoked);
        assert_eq!(ledger.told(PurchaseRecorded), ["0.00 USD"]);
        assert_eq!(ledger.refund_states(), []);
    }
}

#[tokio::test]
async fn a_consumption_request_allows_twelve_hours_or_five_minutes_in_the_sandbox() {
    let world = World::start().await;
    let ios = world.without_api("ios");
    let coins = || world.apple.consumable("coins", 990);
    for (purchase, allowed) in [(coins(), 12 * HOUR), (coins().sandbox(), 5 * MINUTE)] {
        let mut ledger = Ledger::default();
        ledger.take(&ios, &world.apple.request_consumption_because(&purchase, "LEGAL")).await;
        let window = &ledger.charge(&purchase.transaction_id).windows[0];
        assert_eq!((window.deadline, window.reason.as_deref()), (world.now() + allowed, Some("LEGAL")));
    }
}

#[tokio::test]
async fn only_apples_chain_may_sign_at_either_level() {
    let world = World::start().await;
    let ios = world.without_api("ios");
    let plan = world.apple.subscription("pro", 9990);
    ios.understands(&world.apple.signed_by(Chain::SecondLeaf).refund(&plan)).await;
    for chain in [Chain::UnmarkedLeaf, Chain::ExpiredLeaf, Chain::OtherRoot] {
        for apple in [world.apple.signed_by(chain), world.apple.nested_signed_by(chain)] {
            assert_eq!(ios.refusal(&apple.refund(&plan)).await, UntrustedCertificate);
        }
    }
    let forged = world.apple.nested_signed_by(Chain::OtherRoot).sign(&json!({ "environment": "Production" }));
    let renewal = |payload: &mut Value| payload["data"]["signedRenewalInfo"] = forged.into();
    assert_eq!(ios.refusal(&world.apple.edit(&world.apple.buy(&plan), renewal)).await, UntrustedCertificate);

    let by_default = world.receiver(world.source("ios").without("root_certificate"));
    assert_eq!(by_default.refusal(&world.apple.refund(&plan)).await, UntrustedCertificate);
    assert_eq!(ios.refusal(&Webhook::new(r#"{"notification_type":"REFUND"}"#)).await, Malformed);
}

#[tokio::test]
async fn a_remembered_chain_still_has_its_dates_checked() {
    let world = World::start().await;
    let ios = world.without_api("ios");
    let test = world.apple.test();
    ios.understands(&test).await;
    let ancient = world.apple.edit(&test, |payload| payload["signedDate"] = 1000.into());
    assert_eq!(ios.refusal(&ancient).await, UntrustedCertificate);
}

#[tokio::test]
async fn what_apple_signed_for_someone_else_is_refused() {
    let world = World::start().await;
    let (apple, ios) = (&world.apple, world.without_api("ios"));
    let coins = apple.consumable("coins", 990);
    let refund = apple.refund(&coins);
    for webhook in [
        apple.for_app("com.example.other", APP_APPLE_ID).refund(&coins),
        apple.for_app(BUNDLE_ID, 999).refund(&coins),
        apple.edit_transaction(&refund, |transaction| transaction["bundleId"] = "com.example.other".into()),
        apple.edit_transaction(&refund, |transaction| transaction["environment"] = "Sandbox".into()),
        apple.edit(&refund, |payload| payload["data"]["environment"] = "Xcode".into()),
        apple.edit(&refund, |payload| payload["data"] = Value::Null),
    ] {
        assert_eq!(ios.refusal(&webhook).await, WrongRecipient);
    }
}

#[tokio::test]
async fn authentic_nonsense_is_a_puzzle() {
    let world = World::start().await;
    let (apple, ios) = (&world.apple, world.without_api("ios"));
    let coins = apple.consumable("coins", 990);
    assert!(ios.puzzle(&apple.notify("BRAND_NEW", None, &coins)).await.contains("BRAND_NEW"));
    let refund = apple.refund_prorated(&coins, 50_000);
    for (field, value) in [
        ("transactionId", json!("a\0b")),
        ("transactionId", Value::Null),
        ("originalTransactionId", json!("9".repeat(1025))),
        ("productId", json!("\0")),
        ("price", json!(-1)),
        ("price", json!(i64::MAX)),
        ("purchaseDate", json!(i64::MAX)),
        ("revocationPercentage", json!(100_001)),
        ("revocationPercentage", Value::Null),
        ("revocationType", json!("BRAND_NEW")),
    ] {
        ios.puzzle(&apple.edit_transaction(&refund, |transaction| transaction[field] = value)).await;
    }
    for (field, value) in
        [("notificationUUID", json!("a\0b")), ("notificationType", json!(7)), ("signedDate", json!("soon"))]
    {
        assert!(ios.puzzle(&apple.edit(&refund, |payload| payload[field] = value)).await.contains(field));
    }
}

#[tokio::test]
async fn the_dictionary_depends_on_no_customer() {
    let world = World::start().await;
    let customer = "7e3fb20b-4cdb-47cc-936d-99d65f608138";
    let mut ids = Vec::new();
    for purchase in
        [world.apple.consumable("coins", 990).customer(customer), world.apple.subscription("pro", 9990)]
    {
        let notification = world.without_api("ios").understands(&world.apple.buy(&purchase)).await;
        ids.push(notification.dictionary.unwrap().id);
    }
    assert_eq!(ids[0], ids[1], "it depends on the chain alone");
}

#[tokio::test]
async fn decoding_opens_the_nested_payloads() {
    let world = World::start().await;
    let webhook = world.apple.buy(&world.apple.subscription("pro", 9990));
    let payload = world.without_api("ios").decode(&webhook.body).unwrap();
    assert_eq!(payload["data"]["signedTransactionInfo"]["price"], 9990);
    assert_eq!(payload["data"]["signedRenewalInfo"]["productId"], "pro");
}
