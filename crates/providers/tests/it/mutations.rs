//! Damaged input never causes a panic, and never passes as something that the store said.
//! `TEST_LONG` and `TEST_SEED` apply.

use base64_simd::{STANDARD, URL_SAFE_NO_PAD};
use model::{Finding, Proof};
use proptest::{
    prelude::*,
    sample::Index,
    test_runner::{Config, RngSeed, TestRunner},
};
use providers::RejectionCause;
use serde_json::{Value, json};
use simulator::{Webhook, wechat::BillType};
use tokio::runtime::Runtime;

use crate::harness::World;

#[derive(Debug, Clone)]
enum Damage {
    Flip(Index, u8),
    Insert(Index, u8),
    Remove(Index, usize),
    Repeat(Index, usize),
    Truncate(Index),
}

impl Damage {
    fn any() -> impl Strategy<Value = Self> {
        let at = any::<Index>;
        prop_oneof![
            4 => (at(), 0..8_u8).prop_map(|(at, bit)| Self::Flip(at, bit)),
            2 => (at(), any::<u8>()).prop_map(|(at, byte)| Self::Insert(at, byte)),
            1 => (at(), 1..64_usize).prop_map(|(at, length)| Self::Remove(at, length)),
            1 => (at(), 1..64_usize).prop_map(|(at, length)| Self::Repeat(at, length)),
            1 => at().prop_map(Self::Truncate),
        ]
    }

    fn to(&self, original: &[u8]) -> Vec<u8> {
        let mut bytes = original.to_vec();
        let span = |at: &Index, length| {
            at.index(original.len())..original.len().min(at.index(original.len()) + length)
        };
        match self {
            Self::Flip(at, bit) => *at.get_mut(&mut bytes) ^= 1 << bit,
            Self::Insert(at, byte) => bytes.insert(at.index(original.len()), *byte),
            Self::Remove(at, length) => drop(bytes.drain(span(at, length))),
            Self::Repeat(at, length) => {
                let span = span(at, length);
                bytes.splice(span.start..span.start, original[span].iter().copied());
            }
            Self::Truncate(at) => bytes.truncate(at.index(original.len())),
        }
        bytes
    }

    /// Damages one member, and says which. What is no longer JSON becomes a string.
    fn to_member(&self, object: &mut Value, which: &Index) -> String {
        let members = object.as_object_mut().unwrap();
        let (place, mut members) = (which.index(members.len()), members.iter_mut());
        let (name, value) = members.nth(place).unwrap();
        let text = self.to(value.to_string().as_bytes());
        *value = serde_json::from_slice(&text).unwrap_or_else(|_| String::from_utf8_lossy(&text).into());
        name.clone()
    }

    fn to_body(&self, webhook: &Webhook) -> Webhook {
        Webhook { body: self.to(&webhook.body).into(), ..webhook.clone() }
    }
}

fn start() -> (Runtime, World) {
    let runtime = Runtime::new().unwrap();
    let world = runtime.block_on(World::start());
    (runtime, world)
}

fn for_all<S: Strategy>(runtime: &Runtime, inputs: S, holds: impl AsyncFn(S::Value) -> bool) {
    let (cases, rng_seed) = (testkit::rounds(300, 10_000) as u32, RngSeed::Fixed(testkit::seed()));
    let config = Config { cases, rng_seed, failure_persistence: None, ..Config::default() };
    let outcome = TestRunner::new(config).run(&inputs, |input| {
        prop_assert!(runtime.block_on(holds(input)));
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn no_change_to_a_signed_body_is_accepted() {
    let (runtime, world) = start();
    for (source, webhook) in [
        ("ios", world.apple.refund(&world.apple.subscription("pro", 9990))),
        ("shop", world.wechat.refund(&world.wechat.order(9900).refund(100))),
        ("web", world.stripe.refund(&world.stripe.charge(1000).refund(100))),
    ] {
        let receiver = world.without_api(source);
        runtime.block_on(receiver.understands(&webhook));
        for_all(&runtime, Damage::any(), async |damage| {
            let damaged = damage.to_body(&webhook);
            receiver.decode(&damaged.body);
            // Space around Apple's JWS is outside the signature, and changes nothing.
            receiver.receive(&damaged).await.is_err() || (source == "ios" && damaged.json() == webhook.json())
        });
    }
}

#[test]
fn no_change_to_a_certificate_is_accepted() {
    let (runtime, world) = start();
    let ios = world.without_api("ios");
    let signed = world.apple.test().json()["signedPayload"].as_str().unwrap().to_owned();
    let (header, rest) = signed.split_once('.').unwrap();
    let header: Value = serde_json::from_slice(&URL_SAFE_NO_PAD.decode_to_vec(header).unwrap()).unwrap();
    for_all(&runtime, (0..2_usize, Damage::any()), async |(place, damage)| {
        let mut header = header.clone();
        let der = STANDARD.decode_to_vec(header["x5c"][place].as_str().unwrap()).unwrap();
        let damaged = damage.to(&der);
        let (_, original) = x509_parser::parse_x509_certificate(&der).unwrap();
        let content = original.tbs_certificate.as_ref();
        let content_intact = damaged.windows(content.len()).any(|window| window == content);
        header["x5c"][place] = STANDARD.encode_to_string(damaged).into();
        let signed = format!("{}.{rest}", URL_SAFE_NO_PAD.encode_to_string(header.to_string()));
        // The signature covers the header too, so it is the cause that shows the chain to have been judged.
        let cause = ios.refusal(&Webhook::new(json!({ "signedPayload": signed }).to_string())).await;
        cause == RejectionCause::UntrustedCertificate || content_intact
    });
    assert_eq!(ios.keys(), [], "nothing that failed is remembered");
}

#[test]
fn no_change_to_a_push_token_is_accepted() {
    let (runtime, world) = start();
    let (android, push) = (world.without_api("android"), world.google.test());
    runtime.block_on(android.understands(&push));
    let token = push.header("authorization").unwrap().trim_start_matches("Bearer ");
    for_all(&runtime, Damage::any(), async |damage| {
        let damaged =
            String::from_utf8_lossy(&damage.to(token.as_bytes())).replace(|c| !matches!(c, ' '..='~'), "?");
        let push = push.clone().with_header("authorization", &format!("Bearer {damaged}"));
        android.receive(&push).await.is_err() || damaged.trim() == token
    });
}

#[test]
fn whatever_a_store_signs_is_acknowledged_under_a_usable_key() {
    let (runtime, world) = start();
    let (android, shop, web) =
        (world.without_api("android"), world.without_api("shop"), world.without_api("web"));
    let void = world.google.unwrapped(&world.google.refund(&world.google.one_time("coins", 990_000)));
    let event = world.stripe.refund(&world.stripe.charge(1000).refund(100));
    let envelope =
        Webhook::new(r#"{"id":"1","event_type":"REFUND.SUCCESS","create_time":"2027-01-01T00:00:00Z"}"#);
    for_all(&runtime, Damage::any(), async |damage| {
        [
            android.receive(&damage.to_body(&void)).await,
            web.receive(&world.stripe.retry(&damage.to_body(&event))).await,
            shop.receive(&world.wechat.retry(&damage.to_body(&envelope))).await,
        ]
        .iter()
        .all(|outcome| {
            outcome.as_ref().is_ok_and(|event| event.key.len() <= 1024 && !event.key.contains('\0'))
        })
    });
}

#[test]
fn odd_content_under_a_good_signature_is_acknowledged_unless_it_is_not_ours() {
    let (runtime, world) = start();
    let (ios, shop) = (world.without_api("ios"), world.without_api("shop"));
    let refund = world.apple.refund(&world.apple.subscription("pro", 9990));
    let transfer = json!({
        "mchid": simulator::wechat::MCHID,
        "out_trade_no": "order-1",
        "out_refund_no": "refund-1",
        "refund_id": "50000000001",
        "refund_status": "SUCCESS",
        "success_time": "2027-01-15T12:00:00+08:00",
        "amount": { "total": 9900, "refund": 100, "payer_total": 9900, "payer_refund": 100 },
    });
    let sealed = |content: &Value| world.wechat.publish("REFUND.SUCCESS", "refund", content);
    runtime.block_on(shop.understands(&sealed(&transfer)));
    for_all(&runtime, (Damage::any(), any::<Index>()), async |(damage, which)| {
        let mut member = String::new();
        let odd = world.apple.edit_transaction(&refund, |content| member = damage.to_member(content, &which));
        // The date decides whether the certificate was valid.
        ios.receive(&odd).await.is_ok() || ["bundleId", "environment", "signedDate"].contains(&&*member)
    });
    for_all(&runtime, (Damage::any(), any::<Index>()), async |(damage, which)| {
        let mut odd = transfer.clone();
        let member = damage.to_member(&mut odd, &which);
        shop.receive(&sealed(&odd)).await.is_ok() || member == "mchid"
    });
}

#[test]
fn damaged_xml_never_acts_on_its_own_word() {
    let (runtime, world) = start();
    let shop = world.receiver(world.source("shop").with(crate::wechat::ACCEPT));
    let xml = world.wechat.v2().refund(&world.wechat.order(9900).refund(100));
    runtime.block_on(shop.understands(&xml));
    for_all(&runtime, Damage::any(), async |damage| {
        let damaged = damage.to_body(&xml);
        shop.decode(&damaged.body);
        let Ok(event) = shop.receive(&damaged).await else { return true };
        let mut findings = event.reports.iter().flat_map(|report| &report.fact.findings);
        !findings.any(|found| matches!(found, Finding::Transfer(t) if t.proof == Proof::Sufficient))
    });
}

#[test]
fn a_damaged_bill_is_refused_or_keeps_its_amounts() {
    let (runtime, world) = start();
    let shop = world.without_api("shop");
    let order = world.wechat.order(9900);
    world.wechat.pay(&order);
    for fen in [100, 250] {
        world.wechat.refund(&order.refund(fen));
    }
    let bill = world.wechat.bill(world.now().millis(), BillType::All).unwrap();
    assert_eq!(shop.read_bill(bill.as_bytes()).unwrap().len(), 2);
    for_all(&runtime, Damage::any(), async |damage| {
        let Ok(refunds) = shop.read_bill(&damage.to(bill.as_bytes())) else { return true };
        refunds.iter().map(|refund| refund.money.thousandths).eq([1000, 2500])
    });
}
