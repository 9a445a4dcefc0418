use desk::db::{Cbor, Db, Sql, sql};
use model::{Currency, Effect, Money};
use reqwest::Method;
use serde_json::{Value, json};
use testkit::{Database, on_both};

use crate::harness::Site;

on_both!(
    a_verified_purchase_becomes_an_entitlement_until_it_is_refunded,
    a_registration_releases_a_refund_from_the_review_queue,
    lists_page_without_gaps,
    verify_notices_a_changed_row,
);

async fn a_verified_purchase_becomes_an_entitlement_until_it_is_refunded(database: Database) {
    let site = Site::new(database).await;
    let (server, apple) = (site.serve().await, &site.stores.apple);
    let purchase = apple.subscription("pro", 9990);
    let verify = async |receipt: String| {
        let body = json!({ "source": "ios", "signed_transaction": receipt, "customer_id": "user/1" });
        server.api(Method::POST, "/purchases/verify", Some(body)).await
    };

    let first = verify(apple.receipt(&purchase)).await;
    assert_eq!(
        (first.0.as_u16(), &first.1["status"], &first.1["customer_id"]),
        (200, &json!("active"), &json!("user/1"))
    );
    assert_eq!(verify(format!(" {}\r\n", apple.receipt(&purchase))).await, first);
    assert_eq!(verify(apple.receipt(&apple.subscription("pro", 9990).sandbox())).await.0, 422);
    assert_eq!(server.get("/customers/user%2F1").await["entitlements"], json!([first.1]));

    server.send("ios", &apple.refund(&purchase)).await;
    let customer = server.get("/customers/user%2F1").await;
    let total = json!({ "money": [{ "amount": "9.99", "currency": "USD" }], "unknown": 0 });
    assert_eq!(customer["entitlements"], json!([]));
    assert_eq!((&customer["lifetime_spend"], &customer["lifetime_refunds"]), (&total, &total));
}

async fn a_registration_releases_a_refund_from_the_review_queue(database: Database) {
    let site = Site::new(database).await;
    let server = site.serve().await;
    let refund = site.stores.wechat.order(5000).refund(3000);
    let charge_id = refund.order.charge_id();
    server.send("shop", &site.stores.wechat.refund(&refund)).await;
    let review = &server.get("/reviews?state=open").await["data"][0];
    assert_eq!((&review["kind"], &review["charge_id"]), (&json!("unregistered"), &json!(charge_id)));

    let body = json!({ "charge_id": charge_id, "money": { "amount": "30", "currency": "cny" } });
    let (status, _) =
        server.api(Method::PUT, &format!("/expected-refunds/shop/{}", refund.refund_no()), Some(body)).await;

    assert_eq!(status, 200);
    assert_eq!(server.get("/reviews?state=open").await, json!({ "data": [], "next": null }));
    let charge = server.get(&format!("/charges/shop/{charge_id}")).await;
    assert_eq!(
        (&charge["refunded"]["amount"], &charge["refunds"][0]["state"]),
        (&json!("30.00"), &json!("granted"))
    );
}

async fn lists_page_without_gaps(database: Database) {
    let site = Site::new(database).await;
    let (server, apple, wechat) = (site.serve().await, &site.stores.apple, &site.stores.wechat);
    for _ in 0..5 {
        let purchase = apple.consumable("coins.100", 990);
        server.send("ios", &apple.buy(&purchase)).await;
        server.send("ios", &apple.request_consumption(&purchase)).await;
        server.send("shop", &wechat.abnormal(&wechat.order(100).refund(100))).await;
    }

    for list in ["/effects?", "/evidence-requests?state=open&", "/reviews?state=open&"] {
        let (mut paged, mut after) = (Vec::<Value>::new(), String::new());
        for _ in 0..3 {
            let page = server.get(&format!("{list}limit=2&after={after}")).await;
            paged.extend(page["data"].as_array().unwrap().clone());
            after = page["next"].as_str().unwrap_or_default().to_owned();
        }
        assert_eq!((paged.len(), json!(paged)), (5, server.get(list).await["data"].take()), "{list}");
        assert_eq!(after.is_empty(), list != "/effects?", "only the feed always has a next");
    }
}

async fn verify_notices_a_changed_row(database: Database) {
    let site = Site::new(database).await;
    let (server, apple) = (site.serve().await, &site.stores.apple);
    server.send("ios", &apple.refund(&apple.consumable("coins.100", 4990))).await;
    server.stop().await;
    let db = Db::open(&site.database.url).await.unwrap();
    let run = async |statement: Sql| {
        let mut tx = db.write().await.unwrap();
        statement.run(&mut tx).await.unwrap();
        tx.commit().await.unwrap();
    };
    let Cbor::<Effect>(told) = sql("SELECT effect FROM effects").one(&db).await.unwrap();
    let dearer = Effect { money: Some(Money::new(5990, Currency::USD)), ..told.clone() };
    let tell = |effect| sql("UPDATE effects SET effect = $1").bind(Cbor(effect));

    let edits = [
        ("UPDATE refunds SET state = 'closed'", "UPDATE refunds SET state = 'granted'"),
        ("UPDATE tallies SET count = count + 1", "UPDATE tallies SET count = count - 1"),
        ("UPDATE effects SET purchase_id = -purchase_id", "UPDATE effects SET purchase_id = -purchase_id"),
        ("UPDATE events SET deliveries = 2", "UPDATE events SET deliveries = 1"),
    ];
    let edits = edits.map(|(damage, repair)| (damage, sql(damage), sql(repair)));
    for (what, damage, repair) in edits.into_iter().chain([("an effect's money", tell(dearer), tell(told))]) {
        run(damage).await;
        assert!(!site.run(&["verify"]).await.status.success(), "{what}");
        run(repair).await;
    }
    site.assert_verifies().await;
}

#[tokio::test]
async fn mistakes_get_a_problem_document_that_names_the_cause() {
    let site = Site::new(Database::sqlite()).await;
    let server = site.serve().await;
    let money =
        |amount: Value| Some(json!({ "charge_id": "1", "money": { "amount": amount, "currency": "CNY" } }));

    for (method, path, body, status, cause) in [
        (Method::GET, "/effects?limit=1001", None, 400, "`limit`"),
        (Method::GET, "/effects?after=x", None, 400, "`after`"),
        (Method::GET, "/effects?environment=staging", None, 400, "environment"),
        (Method::GET, "/charges/ios/1%00", None, 404, "nothing is on record"),
        (Method::GET, "/nowhere", None, 404, "no such route"),
        (Method::POST, "/stats", None, 405, "method"),
        (Method::PUT, "/expected-refunds/shop/1", money(json!(1.5)), 422, "money.amount"),
        (Method::PUT, "/expected-refunds/shop/1", money(json!("-1")), 422, "above zero"),
        (Method::PUT, "/expected-refunds/ios/1", money(json!("1")), 422, "WeChat"),
        (Method::POST, "/purchases/verify", Some(json!({ "source": "ios" })), 422, "exactly one"),
    ] {
        let (got, problem) = server.api(method, path, body).await;
        assert!(got == status && problem["detail"].as_str().unwrap().contains(cause), "{path}: {problem}");
    }
    let without_key = server.stranger().get("/api/v1/stats").await;
    assert_eq!(without_key.status(), 401);
    assert_eq!(without_key.headers()["content-type"], "application/problem+json");
}

#[tokio::test]
async fn the_openapi_document_defines_every_schema_that_it_names() {
    let site = Site::new(Database::sqlite()).await;
    let document = site.serve().await.get("/openapi.json").await;

    let text = document.to_string();
    let named =
        Vec::from_iter(text.split("#/components/schemas/").skip(1).filter_map(|rest| rest.split('"').next()));
    assert!(named.contains(&"Money") && document["paths"]["/purchases/verify"]["post"].is_object());
    for name in named {
        assert!(document["components"]["schemas"][name].is_object(), "{name}");
    }
}
