//! The refund list and the reports' figures.

use desk::{
    intake::Outcome,
    ledger::Measure,
    queries::{paging::Seek, refunds::RefundFilter, reports::ReportFilter},
};
use model::{DAY, Environment, HOUR, RefundState};
use testkit::{Database, on_both};

use crate::harness::World;

on_both!(
    refunds_are_filtered_and_paged_across_sources,
    a_report_keeps_currencies_unknowns_and_the_sandbox_apart,
);

async fn refunds_are_filtered_and_paged_across_sources(database: Database) {
    let world = World::new(database).await;
    let desk = world.open_all().await;
    let (apple, stripe) = (&world.stores.apple, &world.stores.stripe);
    let start = desk.now();
    for _ in 0..30 {
        desk.send("ios", &apple.refund(&apple.consumable("coins.100", 4990))).await;
        desk.send("web", &stripe.refund(&stripe.charge(1200).refund(500))).await;
        world.advance(HOUR);
    }
    desk.send("ios", &apple.decline_refund(&apple.consumable("coins.100", 4990).customer("someone"))).await;
    desk.send("ios", &apple.refund(&apple.consumable("coins.100", 4990).sandbox())).await;

    let all = RefundFilter::default;
    let first = desk.refunds(&all(), &Seek::First).await.unwrap();
    let second = desk.refunds(&all(), &Seek::After(first.next.unwrap())).await.unwrap();
    assert_eq!((first.rows.len(), second.rows.len(), second.next), (50, 11, None));
    assert_eq!(
        (first.rows[0].state, first.rows[0].customer.as_deref()),
        (RefundState::Declined, Some("someone"))
    );
    assert!(
        first
            .rows
            .iter()
            .chain(&second.rows)
            .is_sorted_by(|a, b| (a.updated_at, a.id) > (b.updated_at, b.id))
    );
    for (filter, count) in [
        (RefundFilter { source: Some("web".to_owned()), ..all() }, 30),
        (RefundFilter { state: Some(RefundState::Declined), ..all() }, 1),
        (RefundFilter { environment: Environment::Sandbox, ..all() }, 1),
        (RefundFilter { from: Some(start + HOUR), until: Some(start + HOUR * 3), ..all() }, 4),
    ] {
        assert_eq!(desk.refunds(&filter, &Seek::First).await.unwrap().rows.len(), count, "{filter:?}");
    }
    desk.finish().await;
}

async fn a_report_keeps_currencies_unknowns_and_the_sandbox_apart(database: Database) {
    let world = World::new(database).await;
    let desk = world.open_all().await;
    let (apple, google, wechat) = (&world.stores.apple, &world.stores.google, &world.stores.wechat);
    let coins = || apple.consumable("coins.100", 4990);
    for purchase in [coins(), coins(), coins().currency("EUR"), coins().sandbox()] {
        let refund = [apple.buy(&purchase), apple.request_consumption(&purchase), apple.refund(&purchase)];
        for webhook in refund.iter().chain(&refund[2..]) {
            desk.send("ios", webhook).await;
        }
    }
    desk.send("android", &google.refund(&google.one_time("coins.100", 4_990_000))).await;
    desk.send("shop", &wechat.abnormal(&wechat.order(6800).refund(3000))).await;
    desk.send("ios", &apple.request_consumption(&coins())).await;
    world.advance(DAY);
    desk.send("ios", &apple.request_consumption(&coins())).await;

    let filter = ReportFilter { since: desk.now().floor(DAY) - DAY, ..ReportFilter::default() };
    let report = desk.report(&filter).await.unwrap();
    let refunded = report.products.iter().filter(|it| it.measure == Measure::Refunded);
    let mut refunded =
        Vec::from_iter(refunded.map(|it| (it.money().map(|money| money.to_string()), it.count)));
    refunded.sort();
    assert_eq!(refunded, [(None, 1), (Some("4.99 EUR".to_owned()), 1), (Some("9.98 USD".to_owned()), 2)]);
    let total =
        |measure| report.days.iter().filter(|it| it.measure == measure).map(|it| it.count).sum::<i64>();
    let measures = [Measure::Sold, Measure::DecidedFirst, Measure::GrantedWithoutAnswer, Measure::Unanswered];
    assert_eq!((measures.map(total), report.open_requests), ([3, 3, 3, 2], 1));
    let duplicates = report.deliveries.iter().filter(|it| it.outcome == Outcome::Duplicate);
    assert_eq!(Vec::from_iter(duplicates.map(|it| (it.day, it.count))), [(filter.since, 3)]);
    assert_eq!(Vec::from_iter(report.abnormal.iter().map(|it| it.stake.unwrap().to_string())), ["30.00 CNY"]);

    let narrowed = desk.report(&ReportFilter { source: Some("android".to_owned()), ..filter }).await.unwrap();
    assert_eq!((narrowed.days.len(), narrowed.abnormal.len(), narrowed.open_requests), (1, 0, 0));
    desk.finish().await;
}
