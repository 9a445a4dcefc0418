//! Facts and effects as databases hold them. A line of `stored.txt` never changes; a new form adds one.

use std::fmt::Debug;

use minicbor::{Decode, Encode};
use model::*;

const STORED: &str = include_str!("stored.txt");

/// Each value must be written as a line that is on record, and be read back from it.
#[derive(Default)]
struct Check {
    seen: usize,
    missing: Vec<String>,
}

impl Check {
    fn value<T: Encode<()> + for<'b> Decode<'b, ()> + PartialEq + Debug>(&mut self, name: &str, value: T) {
        let bytes = minicbor::to_vec(&value).expect(name);
        assert_eq!(minicbor::decode::<T>(&bytes).expect(name), value);
        let line = format!("{name} {}", minicbor::display(&bytes));
        self.seen += 1;
        self.missing.extend((!STORED.lines().any(|stored| stored == line)).then_some(line));
    }

    fn words<T: Word + Encode<()> + for<'b> Decode<'b, ()> + PartialEq + Debug>(&mut self, name: &str) {
        T::all().for_each(|word| self.value(&format!("{name}:{}", word.as_str()), word));
    }

    fn variants<T: Encode<()> + for<'b> Decode<'b, ()> + PartialEq + Debug>(
        &mut self,
        name: &str,
        all: Vec<T>,
    ) {
        for value in all {
            let variant =
                String::from_iter(format!("{value:?}").chars().take_while(char::is_ascii_alphabetic));
            self.value(&format!("{name}:{variant}"), value);
        }
    }
}

fn at(millis: i64) -> Timestamp {
    Timestamp::from_millis(millis)
}

fn usd(thousandths: i64) -> Money {
    Money::new(thousandths, Currency::USD)
}

fn coins(amount: i64) -> Units {
    Units { amount, name: "coins".into() }
}

/// No two fields of one value are alike, so that swapping two numbers shows.
fn findings() -> Vec<Finding> {
    let lookup = Lookup::status_of("refund".into());
    vec![
        Finding::Payment(Payment {
            product: Some("product".into()),
            kind: Some(ProductKind::Subscription),
            quantity: Some(2),
            price: Some(usd(4990)),
            paid_at: Some(at(10)),
            expires_at: Some(at(20)),
            store_id: Some("store".into()),
            units: Some(coins(100)),
            shared: true,
            advanced_commerce: false,
        }),
        Finding::Bought,
        Finding::Renewed,
        Finding::Access(Access { status: EntitlementStatus::Grace, expires_at: Some(at(20)) }),
        Finding::Replaced,
        Finding::TestPurchase,
        Finding::Claimed(CustomerId(7)),
        Finding::Ruling(Ruling {
            verdict: Verdict::Granted,
            share: Share::new(1, 3),
            id: Some("refund".into()),
            money: Some(usd(1000)),
            reason: Some("reason".into()),
        }),
        Finding::Void(Void::Part),
        Finding::Transfer(Transfer {
            id: "refund".into(),
            status: TransferStatus::Succeeded,
            money: usd(1000),
            proof: Proof::Confirmation,
            order_total: Some(usd(2000)),
            store_id: Some("store".into()),
            payee: Some(Payee::Card),
            reason: Some("reason".into()),
        }),
        Finding::Expected(Expected {
            id: "refund".into(),
            revision: 2,
            charge: "charge".into(),
            money: usd(1000),
        }),
        Finding::Prompt(Prompt {
            id: "prompt".into(),
            kind: PromptKind::Chargeback,
            deadline: at(20),
            reason: Some("reason".into()),
        }),
        Finding::Answered(Answered { prompt: "prompt".into(), outcome: AnswerOutcome::Accepted }),
        Finding::LookupNeeded(lookup.clone()),
        Finding::LookupEnded(lookup),
        Finding::Shortfall { effect: 1, units: 30 },
        Finding::Decided(Decided {
            review: "review".into(),
            round: 1,
            decision: Decision::Dismiss,
            note: "note".into(),
        }),
        Finding::Correction(Correction { round: 1, units: coins(-5), note: "note".into() }),
        Finding::Puzzle("puzzle".into()),
    ]
}

fn effect() -> Effect {
    let entitlement = Entitlement {
        status: EntitlementStatus::Refunded,
        product: Some("entitled".into()),
        expires_at: Some(at(20)),
    };
    Effect {
        kind: EffectKind::RefundGranted,
        charge: Some("charge".into()),
        refund: Some("refund".into()),
        customer: Some(CustomerId(7)),
        product: Some("product".into()),
        money: Some(usd(1000)),
        units: Some(coins(10)),
        extent: Extent { share: Share::new(1, 3), money: Some(usd(2000)), units: Some(20) },
        totals: Totals { refunded: Some(usd(3000)), units: Some(coins(70)), entitlement: Some(entitlement) },
        withheld: Some(Withheld::ForReview),
        releases: Some(4),
    }
}

#[test]
fn every_stored_form_is_the_one_on_record() {
    let mut check = Check::default();
    let fact = Fact::new(at(10), Origin::Client, Some("charge".into()), vec![Finding::Bought]);
    check.value("fact", Fact { mode: Mode::Shadow, account: Some(CustomerId(7)), ..fact });
    check.value("effect", effect());
    check.variants("finding", findings());
    check.variants("origin", {
        use Origin::*;
        vec![Notification, Lookup, Client, Merchant, Desk, Staff("name".into())]
    });
    let so_far = Void::SoFar { share: Share::new(1, 3), money: Some(usd(1000)) };
    check.variants("void", vec![Void::Whole, Void::Part, so_far]);
    check.variants(
        "lookup",
        vec![
            Lookup::Purchase { subscription: true, bought: false, changed_at: at(10) },
            Lookup::Void { charge: "charge".into(), part_at: Some(at(10)) },
            Lookup::Refund { id: "refund".into(), status: TransferStatus::Closed },
        ],
    );
    check.variants("decision", {
        use Decision::*;
        let chosen = [ReleaseAmount(usd(1000)), ReleaseShare(Share::new(1, 3)), AssignTo(CustomerId(7))];
        [&chosen[..], &[Release, Dismiss, CustomerPaid, ReturnedToMerchant, NotPaid, Acknowledge]].concat()
    });
    check.words::<Mode>("mode");
    check.words::<ProductKind>("product_kind");
    check.words::<Verdict>("verdict");
    check.words::<TransferStatus>("transfer_status");
    check.words::<Payee>("payee");
    check.words::<Proof>("proof");
    check.words::<PromptKind>("prompt_kind");
    check.words::<AnswerOutcome>("answer_outcome");
    check.words::<EntitlementStatus>("entitlement_status");
    check.words::<EffectKind>("effect_kind");
    check.words::<Withheld>("withheld");

    assert!(check.missing.is_empty(), "not on record:\n{}\n", check.missing.join("\n"));
    assert_eq!(check.seen, STORED.lines().count(), "a form on record is no longer checked");
}

#[test]
fn a_stored_share_or_currency_is_checked_again() {
    let (no_whole, not_letters) = ([0x82, 0, 0], b"\x63US$");
    assert_eq!(minicbor::decode::<Share>(&no_whole).unwrap().of(100), 100);
    assert!(minicbor::decode::<Currency>(not_letters).is_err());
}
