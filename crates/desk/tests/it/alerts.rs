use std::sync::Arc;

use desk::{Settings, alerts::AlertKind, config::Document, queries::paging::Seek, reconcile::RunOptions};
use http::StatusCode;
use model::{DAY, Environment, HOUR, MINUTE};
use providers::Receipt;
use serde_json::{Value, json};
use simulator::{Backend, Endpoint, Fault, Inbox, apple::Chain};
use testkit::{Database, on_both};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::TcpListener,
};

use crate::harness::{TestDesk, World};

on_both!(
    forty_deadlines_make_one_warning_and_one_report_across_two_instances,
    reviews_that_keep_coming_are_gathered,
    a_refused_key_is_announced_once_and_ends_when_a_call_works,
    parked_effects_and_a_failing_relay_are_announced,
    a_burst_of_rejections_and_a_silence_are_announced,
    a_wecom_error_is_shown_and_retried,
    mail_reaches_every_recipient,
    a_review_that_opens_again_is_announced_again,
    a_key_refused_while_verifying_a_purchase_is_announced,
    a_reconciliation_that_never_reaches_the_store_does_not_vouch_for_the_key,
);

struct Slack {
    world: Arc<World>,
    inbox: Inbox,
}

impl Slack {
    async fn new(database: Database) -> Self {
        Self { world: World::new(database).await, inbox: Inbox::start().await.unwrap() }
    }

    async fn open(&self, rest: impl std::fmt::Display) -> TestDesk {
        let channel = format!("alerts.ops = {{ channel = 'slack', url = '{}' }}", self.inbox.url());
        self.world.open(format!("public_url = 'https://desk.example'\n{channel}\n{rest}")).await
    }

    fn texts(&self) -> Vec<String> {
        let text =
            |body: &[u8]| serde_json::from_slice::<Value>(body).unwrap()["text"].as_str().unwrap().to_owned();
        self.inbox.received().iter().map(|message| text(&message.body)).collect()
    }

    fn headlines(&self) -> Vec<String> {
        self.texts().iter().map(|text| text.lines().next().unwrap().replace("Refund Desk: ", "")).collect()
    }
}

async fn lasting(desk: &TestDesk) -> Vec<AlertKind> {
    desk.lasting_alerts().await.unwrap().iter().map(|alert| alert.kind).collect()
}

async fn forty_deadlines_make_one_warning_and_one_report_across_two_instances(database: Database) {
    let slack = Slack::new(database).await;
    let config = slack.world.ios().with_api();
    let (desk, other) = (slack.open(&config).await, slack.open(&config).await);
    for _ in 0..40 {
        desk.send("ios", &slack.world.stores.apple.request_consumption(&desk.coins())).await;
    }
    desk.ask_with_facts(&desk.coins(), 40).await;
    desk.ask(&desk.coins().sandbox()).await;

    for _ in 0..14 {
        slack.world.advance(HOUR + MINUTE);
        tokio::join!(desk.work(), other.work());
    }
    assert_eq!(
        slack.texts(),
        [
            "Refund Desk: 40 evidence requests will soon close unanswered\n40: no usage on record\n\
             https://desk.example/evidence",
            "Refund Desk: 40 evidence requests closed unanswered\n40: no usage on record\n\
             https://desk.example/evidence?state=missed",
        ]
    );
    other.close().await;
    desk.finish().await;
}

async fn reviews_that_keep_coming_are_gathered(database: Database) {
    let slack = Slack::new(database).await;
    let desk = slack.open(slack.world.shop()).await;
    let wechat = &slack.world.stores.wechat;
    for _ in 0..10 {
        desk.send("shop", &wechat.refund(&wechat.order(1000).refund(500))).await;
        desk.wait(MINUTE).await;
    }
    desk.wait(10 * MINUTE).await;
    desk.wait(HOUR).await;
    assert_eq!(slack.headlines(), ["1 new review", "9 new reviews"]);
    desk.finish().await;
}

async fn a_refused_key_is_announced_once_and_ends_when_a_call_works(database: Database) {
    let slack = Slack::new(database).await;
    let desk = slack.open(slack.world.android().with_api()).await;
    let (google, traffic) = (&slack.world.stores.google, &slack.world.stores.api);
    for _ in 0..2 {
        traffic.fail_always(Endpoint::GoogleProduct, Fault::Unauthorized);
        desk.send("android", &google.buy(&google.one_time("coins.100", 4_990_000))).await;
        desk.wait(MINUTE).await;
        desk.wait(MINUTE).await;
        assert_eq!(lasting(&desk).await, [AlertKind::KeyRefused]);
        traffic.heal(Endpoint::GoogleProduct);
        desk.wait(MINUTE).await;
        assert_eq!(lasting(&desk).await, []);
    }
    assert_eq!(slack.headlines(), ["The store refused the API key of android"]);
    desk.finish().await;
}

async fn parked_effects_and_a_failing_relay_are_announced(database: Database) {
    let slack = Slack::new(database).await;
    let (backend, handler) =
        (Backend::start(slack.world.clock.clock()).await.unwrap(), Inbox::start().await.unwrap());
    backend.set_status(StatusCode::INTERNAL_SERVER_ERROR);
    handler.reply_with(StatusCode::BAD_GATEWAY, "");
    let source = slack.world.ios().with(&format!("relay.url = '{}'", handler.url()));
    let desk = slack.open(format!("{source}{}", backend.destination("backend"))).await;
    desk.send("ios", &slack.world.stores.apple.buy(&desk.coins())).await;

    for _ in 0..16 {
        desk.wait(3 * DAY).await;
    }
    assert_eq!(
        slack.headlines(),
        ["The relay of ios is failing", "Effects of 1 purchase are parked for backend"]
    );
    handler.reply_with(StatusCode::OK, "");
    desk.wait(DAY).await;
    assert_eq!(lasting(&desk).await, [AlertKind::EffectsParked]);
    desk.finish().await;
}

async fn a_burst_of_rejections_and_a_silence_are_announced(database: Database) {
    let slack = Slack::new(database).await;
    let desk = slack.open(slack.world.ios()).await;
    let apple = &slack.world.stores.apple;
    let (authentic, forged) = (apple.test(), apple.signed_by(Chain::OtherRoot).test());
    for _ in 0..20 {
        desk.send("ios", &apple.buy(&desk.coins())).await;
        desk.try_send("ios", &forged).await;
    }
    desk.wait(MINUTE).await;
    assert_eq!(lasting(&desk).await, [AlertKind::Rejections]);
    desk.wait(7 * DAY + HOUR).await;
    assert_eq!(lasting(&desk).await, [AlertKind::SourceQuiet]);
    desk.send("ios", &authentic).await;
    desk.wait(MINUTE).await;

    assert_eq!(lasting(&desk).await, []);
    assert_eq!(
        slack.headlines(),
        ["20 deliveries to ios were rejected", "ios has sent nothing for 168 hours"]
    );
    desk.finish().await;
}

async fn a_wecom_error_is_shown_and_retried(database: Database) {
    let (world, robot) = (World::new(database).await, Inbox::start().await.unwrap());
    let desk = world.open(format!("alerts.cn = {{ channel = 'wecom', url = '{}' }}", robot.url())).await;
    let message = async || desk.alerts(&Seek::First).await.unwrap().rows[0].messages[0].clone();
    robot.reply_with(StatusCode::OK, json!({ "errcode": 45009, "errmsg": "api freq out of limit" }));
    desk.send_test_alert("admin").await.unwrap();
    desk.work().await;
    assert_eq!(message().await.problem.unwrap(), "WeCom replied with error 45009");

    robot.reply_with(StatusCode::OK, json!({ "errcode": 0 }));
    desk.wait(MINUTE).await;
    desk.wait(HOUR).await;
    assert!(message().await.sent_at.is_some());
    let [_, sent] = &robot.received()[..] else { panic!("not two attempts") };
    let expected = json!({ "msgtype": "text", "text": { "content": "Refund Desk: Test alert\nadmin" } });
    assert_eq!(serde_json::from_slice::<Value>(&sent.body).unwrap(), expected);
    desk.finish().await;
}

async fn mail_reaches_every_recipient(database: Database) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let config = format!(
        "[alerts.mail]\nchannel = 'smtp'\nhost = '127.0.0.1'\nport = {}\nsecurity = 'none'\n\
         from = 'Refund Desk <desk@example.com>'\nto = ['a@example.com', 'b@example.com']",
        listener.local_addr().unwrap().port()
    );
    let desk = World::new(database).await.open(config).await;
    desk.send_test_alert("admin").await.unwrap();

    let (session, ()) = tokio::join!(smtp_session(listener), desk.work());
    for line in ["RCPT TO:<a@example.com>", "RCPT TO:<b@example.com>", "Subject: Refund Desk: Test alert"] {
        assert!(session.iter().any(|said| said == line), "{session:?}");
    }
    assert!(desk.alerts(&Seek::First).await.unwrap().rows[0].messages[0].sent_at.is_some());
    desk.finish().await;
}

/// Takes one mail, and returns every line that the client said.
async fn smtp_session(listener: TcpListener) -> Vec<String> {
    let (reader, mut writer) = listener.accept().await.unwrap().0.into_split();
    let (mut lines, mut said, mut in_data) = (BufReader::new(reader).lines(), Vec::new(), false);
    writer.write_all(b"220 ready\r\n").await.unwrap();
    while let Some(line) = lines.next_line().await.unwrap() {
        in_data = line == "DATA" || (in_data && line != ".");
        match (line.as_str(), in_data) {
            ("DATA", _) => writer.write_all(b"354 go on\r\n").await.unwrap(),
            (_, false) => writer.write_all(b"250 ok\r\n").await.unwrap(),
            _ => {}
        }
        said.push(line);
    }
    said
}

async fn a_review_that_opens_again_is_announced_again(database: Database) {
    let slack = Slack::new(database).await;
    let desk = slack.open(slack.world.shop()).await;
    let wechat = &slack.world.stores.wechat;
    let refund = wechat.order(1000).refund(500);
    desk.send("shop", &wechat.refund(&refund)).await;

    for amount in [400, 500, 300] {
        desk.register(&refund.with_amount(amount)).await;
        desk.wait(HOUR).await;
    }

    assert_eq!(slack.headlines(), ["1 new review"; 2]);
    desk.finish().await;
}

async fn a_key_refused_while_verifying_a_purchase_is_announced(database: Database) {
    let slack = Slack::new(database).await;
    let desk = slack.open(slack.world.ios().with_api()).await;
    let (stores, purchase) = (&slack.world.stores, desk.coins());
    let signed = Receipt::SignedTransaction(stores.apple.receipt(&purchase));
    let by_id = Receipt::TransactionId(purchase.transaction_id);
    let verify = async |receipt| desk.verify_purchase("ios", receipt, Environment::Production, None).await;
    stores.api.fail_always(Endpoint::AppleTransaction, Fault::Unauthorized);

    verify(&by_id).await.unwrap_err();
    verify(&signed).await.unwrap();
    assert_eq!(lasting(&desk).await, [AlertKind::KeyRefused], "a signed receipt does not try the key");
    stores.api.heal(Endpoint::AppleTransaction);
    verify(&by_id).await.unwrap();
    assert_eq!(lasting(&desk).await, []);

    stores.api.fail_always(Endpoint::AppleTransaction, Fault::Unauthorized);
    verify(&by_id).await.unwrap_err();
    desk.reconcile_with("ios", RunOptions::default()).await;
    assert_eq!(lasting(&desk).await, [], "reconciliation's calls count too");
    desk.finish().await;
}

async fn a_reconciliation_that_never_reaches_the_store_does_not_vouch_for_the_key(database: Database) {
    let slack = Slack::new(database).await;
    let desk = slack.open(slack.world.android().with_api()).await;
    let stores = &slack.world.stores;
    stores.api.fail_always(Endpoint::GoogleToken, Fault::Unauthorized);
    let receipt = Receipt::PurchaseToken(stores.google.one_time("coins.100", 4_990_000).token);
    desk.verify_purchase("android", &receipt, Environment::Production, None).await.unwrap_err();

    desk.reconcile_with("android", RunOptions::default()).await;

    assert!(lasting(&desk).await.contains(&AlertKind::KeyRefused));
    desk.finish().await;
}

#[test]
fn mail_to_nobody_is_refused_at_the_start() {
    let text = "[alerts.mail]\nchannel = 'smtp'\nhost = '127.0.0.1'\nfrom = 'desk@example.com'\nto = []";
    let read = Settings::read(Document::parse("desk.toml".as_ref(), text).unwrap());
    assert!(read.err().unwrap().to_string().contains("`to` needs at least one address"));
}
