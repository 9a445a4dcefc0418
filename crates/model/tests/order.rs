//! Any order and any repetition of the same facts ends in the same state and the same net effects.

use std::collections::BTreeMap;

use model::*;
use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};

const PRICE: Money = Money::new(6000, Currency::USD);

fn fact(at: i64, origin: Origin, charge: &str, findings: Vec<Finding>) -> Fact {
    Fact::new(Timestamp::from_millis(at), origin, Some(charge.into()), findings)
}

fn payment(kind: ProductKind, paid_at: i64) -> Finding {
    Finding::Payment(Payment {
        kind: Some(kind),
        price: Some(PRICE),
        paid_at: Some(Timestamp::from_millis(paid_at)),
        units: Some(Units { amount: 100, name: "coins".into() }),
        ..Payment::default()
    })
}

fn one_of<W: Word + std::fmt::Debug>() -> impl Strategy<Value = W> {
    prop::sample::select(Vec::from_iter(W::all()))
}

/// Times are few, so that ties are common.
fn time() -> impl Strategy<Value = i64> {
    0..6i64
}

fn apple() -> impl Strategy<Value = Fact> {
    let finding = prop_oneof![
        Just(Finding::Bought),
        (one_of::<Verdict>(), 1..=3u32).prop_map(|(verdict, thirds)| {
            Finding::Ruling(Ruling {
                verdict,
                share: Share::new(thirds, 3),
                id: None,
                money: None,
                reason: None,
            })
        }),
        one_of().prop_map(|status| Finding::Access(Access { status, expires_at: None })),
        time().prop_map(|n| Finding::Prompt(Prompt {
            id: n.to_string().into(),
            kind: PromptKind::Consumption,
            deadline: Timestamp::from_millis(n + 2),
            reason: None,
        })),
    ];
    (time(), 0..2i64, finding).prop_map(|(at, period, finding)| {
        fact(
            at,
            Origin::Notification,
            &period.to_string(),
            vec![payment(ProductKind::Subscription, period), finding],
        )
    })
}

fn google() -> impl Strategy<Value = Fact> {
    let finding = prop_oneof![
        Just(Finding::Bought),
        Just(Finding::Void(Void::Whole)),
        Just(Finding::Void(Void::Part)),
        (0..=3u32)
            .prop_map(|thirds| Finding::Void(Void::SoFar { share: Share::new(thirds, 3), money: None })),
    ];
    (time(), finding).prop_map(|(at, finding)| {
        fact(at, Origin::Notification, "order", vec![payment(ProductKind::OneTime, 0), finding])
    })
}

/// Reports of two refunds whose statuses cannot contradict each other.
fn transfers(statuses: [&'static [TransferStatus]; 2], proof: Proof) -> impl Strategy<Value = Fact> {
    let money = Money::new(2000, Currency::USD);
    (time(), 0..2usize, any::<prop::sample::Index>(), any::<bool>()).prop_map(
        move |(at, n, status, registration)| {
            let id = RefundId::from(n.to_string());
            let finding = if registration {
                Finding::Expected(Expected { id, revision: 0, charge: "order".into(), money })
            } else {
                let status = *status.get(statuses[n]);
                let order_total = Some(PRICE);
                Finding::Transfer(Transfer {
                    id,
                    status,
                    money,
                    proof,
                    order_total,
                    store_id: None,
                    payee: None,
                    reason: None,
                })
            };
            fact(at, Origin::Notification, "order", vec![finding])
        },
    )
}

/// Some facts, and the same facts shuffled with repeats.
fn two_arrivals(fact: impl Strategy<Value = Fact>) -> impl Strategy<Value = (Vec<Fact>, Vec<Fact>)> {
    prop::collection::vec((fact, 1..=3usize), 1..8).prop_flat_map(|facts| {
        let repeated = Vec::from_iter(facts.iter().flat_map(|(fact, copies)| vec![fact.clone(); *copies]));
        (Just(Vec::from_iter(facts.into_iter().map(|(fact, _)| fact))), Just(repeated).prop_shuffle())
    })
}

/// Money, units and closures by charge, as a backend that applied every effect would have them.
type Net = BTreeMap<Option<ChargeId>, (i64, i64, usize)>;

fn play(facts: &[Fact]) -> (Purchase, Net) {
    let mut told = Vec::new();
    for arrived in 1..=facts.len() {
        advance(&facts[..arrived], &mut told, Mode::Live);
    }
    assert_eq!(first_unsound(&told), None);

    let mut net = Net::new();
    for effect in &told {
        let sign = match effect.kind {
            EffectKind::PurchaseRecorded | EffectKind::RefundReversed => 1,
            EffectKind::RefundGranted => -1,
            _ => 0,
        };
        let (money, units, closed) = net.entry(effect.charge.clone()).or_default();
        *money += sign * effect.money.map_or(0, |money| money.thousandths);
        *units += sign * effect.units.as_ref().map_or(0, |units| units.amount);
        *closed += usize::from(effect.kind == EffectKind::RefundClosed);
    }
    net.retain(|_, sums| *sums != (0, 0, 0));

    let purchase = fold(facts, &told);
    for (_, refund) in purchase.refunds() {
        let steps = refund.steps();
        assert!(steps.is_sorted_by_key(|step| step.at));
        assert_eq!(steps.last().map(|step| step.to).unwrap_or_default(), refund.extent);
    }
    (purchase, net)
}

/// The facts of one transaction about an order of six, of which `old` items were refunded in history.
fn straddling(old: u32) -> impl Strategy<Value = Vec<Fact>> {
    let about = |mode, at, finding| Fact {
        mode,
        ..fact(at, Origin::Lookup, "order", vec![payment(ProductKind::OneTime, 0), finding])
    };
    let so_far = |items| Finding::Void(Void::SoFar { share: Share::new(items, 6), money: None });
    let history = about(Mode::Imported, 1, so_far(old));
    let lookup = Lookup::Void { charge: "order".into(), part_at: None };
    prop_oneof![
        Just(vec![history.clone()]),
        Just(vec![about(Mode::Live, 2, Finding::LookupNeeded(lookup))]),
        (old..=6, 2..6i64)
            .prop_map(move |(items, at)| vec![history.clone(), about(Mode::Live, at, so_far(items))]),
    ]
}

use TransferStatus::{Abnormal, Cancelled, Closed, Failed, Processing, Succeeded};

proptest! {
    #![proptest_config(Config { cases: 500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn apple_ends_alike((first, second) in two_arrivals(apple())) {
        prop_assert_eq!(play(&first), play(&second));
    }

    #[test]
    fn google_ends_alike((first, second) in two_arrivals(google())) {
        prop_assert_eq!(play(&first), play(&second));
    }

    #[test]
    fn only_the_items_refunded_since_history_are_released(
        (old, mut batches) in (1..6u32).prop_flat_map(|old| (Just(old), prop::collection::vec(straddling(old), 1..6)))
    ) {
        let ended = Finding::LookupEnded(Lookup::Void { charge: "order".into(), part_at: None });
        batches.push(vec![fact(9, Origin::Desk, "order", vec![ended])]);
        let (mut facts, mut told) = (Vec::new(), Vec::new());
        for batch in batches {
            facts.extend(batch);
            advance(&facts, &mut told, facts[facts.len() - 1].mode);
        }

        let refunded = fold(&facts, &told).refunds().filter_map(|(_, refund)| refund.extent.units).sum::<i64>();
        let released = told.iter().filter(|effect| effect.withheld.is_none());
        let taken_back: i64 = released.filter_map(|effect| Some(effect.units.as_ref()?.amount)).sum();
        prop_assert_eq!(taken_back, (refunded - Share::new(old, 6).of(100)).max(0));
        prop_assert_eq!(first_unsound(&told), None);
    }

    #[test]
    fn wechat_ends_alike(
        (first, second) in two_arrivals(transfers([&[Processing, Abnormal, Succeeded], &[Abnormal, Closed]], Proof::Registration))
    ) {
        prop_assert_eq!(play(&first), play(&second));
    }

    #[test]
    fn stripe_ends_alike(
        (first, second) in two_arrivals(transfers([&[Processing, Succeeded, Failed], &[Succeeded, Cancelled]], Proof::Sufficient))
    ) {
        prop_assert_eq!(play(&first), play(&second));
    }

    #[test]
    fn contradictions_end_in_the_same_state(
        (first, second) in two_arrivals(transfers([&[Succeeded, Closed], &[Succeeded]], Proof::Sufficient))
    ) {
        prop_assert_eq!(fold(&first, &[]), fold(&second, &[]));
    }
}

/// The units that go out as refunds when each fact is the cause in turn.
fn taken_back(facts: &[&Fact]) -> i64 {
    let (facts, mut told) = (Vec::from_iter(facts.iter().copied().cloned()), Vec::new());
    for (n, cause) in facts.iter().enumerate() {
        advance(&facts[..=n], &mut told, cause.mode);
    }
    assert_eq!(first_unsound(&told), None);
    told.retain(|effect| effect.kind == EffectKind::RefundGranted && effect.withheld.is_none());
    told.into_iter().filter_map(|effect| Some(effect.units?.amount)).sum()
}

fn of_order(mode: Mode, at: i64, finding: Finding) -> Fact {
    Fact { mode, ..fact(at, Origin::Lookup, "order", vec![payment(ProductKind::OneTime, 0), finding]) }
}

#[test]
fn a_live_refund_goes_out_whenever_the_import_learns_the_size_of_history() {
    let old = of_order(Mode::Imported, 1, Finding::Void(Void::Part));
    let size =
        of_order(Mode::Imported, 2, Finding::Void(Void::SoFar { share: Share::new(1, 4), money: None }));
    let rest = of_order(Mode::Live, 3, Finding::Void(Void::Whole));

    assert_eq!([[&old, &size, &rest], [&old, &rest, &size]].map(|facts| taken_back(&facts)), [75; 2]);
}

#[test]
fn a_live_refund_goes_out_whenever_a_lookup_from_shadow_ends() {
    let lookup = Lookup::Purchase { subscription: false, bought: true, changed_at: Timestamp::default() };
    let asked = of_order(Mode::Shadow, 1, Finding::LookupNeeded(lookup.clone()));
    let ended = of_order(Mode::Shadow, 3, Finding::LookupEnded(lookup));
    let void = of_order(Mode::Live, 2, Finding::Void(Void::Whole));

    assert_eq!([[&asked, &ended, &void], [&asked, &void, &ended]].map(|facts| taken_back(&facts)), [100; 2]);
}

#[test]
fn a_hold_keeps_the_steps_that_took_effect_before_it() {
    let so_far = |items| Finding::Void(Void::SoFar { share: Share::new(items, 6), money: None });
    let first = of_order(Mode::Live, 2, so_far(1));
    let history = of_order(Mode::Imported, 1, Finding::Void(Void::Part));

    let (purchase, _) = play(&[first, history, of_order(Mode::Live, 3, so_far(3))]);

    let (_, refund) = purchase.refunds().next().unwrap();
    let shares = Vec::from_iter(refund.steps().iter().map(|step| step.to.share));
    assert_eq!((refund.state, shares), (RefundState::Held, vec![Share::new(1, 6)]));
}
