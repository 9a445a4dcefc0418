//! One customer across all stores.

use std::{cmp::Reverse, collections::BTreeSet};

use desk::{
    customers::{Holdings, Sums},
    evidence::Consent,
    ledger::Record,
    queries::paging::Paged,
    support::{MAX_CORRECTION, Note, repeat_refunds},
};
use model::{CustomerId, Environment, PurchaseId, Timestamp, Units};

use super::{prelude::*, purchase, refunds};

/// The latest rows of each table. Search finds any other by its id.
const ROWS: usize = 50;

pub(super) fn path(id: CustomerId) -> String {
    format!("/customers/{id}")
}

/// `name` is `None` for a customer who was erased.
pub(super) fn link_to(id: CustomerId, name: Option<&str>) -> AnyView {
    name.map_or_else(|| link(path(id), t!(customer.erased)), |name| id_link(name, path(id)))
}

pub(super) fn repeat_mark(refunded: Option<usize>) -> Option<AnyView> {
    refunded.map(|charges| badge(Tone::Warn, t!(customer.repeat_refunder, charges)))
}

/// One line for each currency, and one for the amounts that are unknown.
pub(super) fn sums(sums: &Sums) -> AnyView {
    let unknown = (sums.unknown > 0).then(|| muted(t!(customer.unknown_amounts, sums.unknown)));
    let mut lines = Vec::from_iter(sums.known.iter().copied().map(money).chain(unknown));
    lines.extend(lines.is_empty().then(|| muted("–")));
    view! { <span class="lines">{lines}</span> }.into_any()
}

fn last_paid(record: &Record) -> Option<Timestamp> {
    record.state.charges.values().map(|charge| charge.payment.paid_at.unwrap_or(charge.first_seen_at)).max()
}

pub async fn page(cx: Cx) -> Result<Page> {
    let mut holdings = cx.desk.holdings(CustomerId(cx.param("id")?)).await?;
    holdings.purchases.sort_by_cached_key(|record| Reverse((last_paid(record), record.id)));
    let notes = cx.desk.notes(holdings.customer, &cx.seek()?).await?;
    let consent = cx.desk.consent_of(holdings.customer).await?;

    // Most tickets are about the latest refund, so its answer is here and no second page is needed.
    let refunds =
        holdings.purchases.iter().flat_map(|record| record.state.refunds().map(move |it| (record, it)));
    let latest = refunds
        .max_by_key(|(record, (_, it))| (record.environment == Environment::Production, it.updated_at));
    let mut answer = None;
    if let Some((record, (charge, _))) = latest {
        let theirs = holdings.purchases_in(record.environment).collect();
        let verdict = cx.desk.verdict(record, Some(charge), theirs).await?;
        let open =
            link(purchase::path(record.id, Some(charge)), t!(customer.latest_refund, purchase::name(record)));
        answer = Some(purchase::answer(&cx, &verdict, Some(open))?);
    }
    let body = view! {
        {answer}
        <div class="split">
            <div class="stack">{entitlements(&cx, &holdings)}{refund_table(&holdings)}{purchase_table(&holdings)}</div>
            <div class="stack">{particulars(&holdings, consent)}{note_card(&holdings, &notes)}{correction(&cx, &holdings)}</div>
        </div>
    };
    Ok(Page::new(holdings.name.clone().unwrap_or_else(|| t!(customer.erased)), body)
        .parent(t!(nav.refunds), "/refunds")
        .badges(repeat_mark(repeat_refunds(&holdings.purchases, cx.desk.now()))))
}

fn particulars(holdings: &Holdings, consent: Option<Consent>) -> AnyView {
    let consent = consent.map(|Consent { consented, stated_at, attested_by, .. }| {
        let state = if consented { t!(customer.consent_given) } else { t!(customer.consent_refused) };
        let by = attested_by.map_or_else(|| t!(timeline.by_merchant), |name| t!(timeline.by_staff, name));
        view! { <span class="lines">{state}<span class="muted small">{by}" · "{time(stated_at)}</span></span> }.into_any()
    });
    let aliases = (!holdings.aliases.is_empty())
        .then(|| view! { <span class="lines">{holdings.aliases.iter().map(id).collect_view()}</span> });
    let facts = Definitions::default()
        .maybe(t!(customer.id), holdings.name.as_ref().map(id))
        .maybe(t!(customer.aliases), aliases)
        .row(t!(customer.spent), sums(&holdings.spent(Environment::Production)))
        .row(t!(customer.refunded), sums(&holdings.refunded(Environment::Production)))
        .row(t!(customer.consent), consent.unwrap_or_else(|| muted(t!(customer.consent_unknown))))
        .view();
    view! { <Card title=t!(purchase.details)>{facts}</Card> }.into_any()
}

fn titled(record: &Record) -> AnyView {
    view! { {purchase::name(record)}" "{sandbox(record.environment)} }.into_any()
}

fn table_card(title: String, total: usize, table: AnyView) -> AnyView {
    let note =
        (total > ROWS).then(|| view! { <p class="card-note">{t!(customer.latest_rows, ROWS, total)}</p> });
    view! { <Card title flush=true>{table}{note}</Card> }.into_any()
}

fn entitlements(cx: &Cx, holdings: &Holdings) -> Option<AnyView> {
    let mut rows =
        Vec::from_iter(holdings.purchases.iter().filter_map(|it| Some((it, purchase::lasting(it)?))));
    rows.sort_by_key(|(_, it)| !it.status_at(cx.desk.now()).gives_access());
    let table = Table::new(t!(customer.entitlements), &rows[..rows.len().min(ROWS)], |(record, _)| record.id)
        .link(
            t!(refunds.product),
            |(record, _)| purchase::path(record.id, None),
            |(record, _)| titled(record),
        )
        .column(t!(refunds.state), |(_, it)| purchase::entitlement(it))
        .column(t!(common.source), |(record, _)| source(&record.subject.source))
        .column(t!(purchase.expires), |(_, it)| it.expires_at.map_or_else(|| muted("–"), time))
        .view();
    (!rows.is_empty()).then(|| table_card(t!(customer.entitlements), rows.len(), table))
}

fn refund_table(holdings: &Holdings) -> AnyView {
    let records = holdings.purchases.iter();
    let mut rows =
        Vec::from_iter(records.flat_map(|it| it.state.refunds().map(move |(id, refund)| (it, id, refund))));
    rows.sort_by_key(|(.., refund)| Reverse(refund.updated_at));
    let shown = &rows[..rows.len().min(ROWS)];
    let table =
        Table::new(t!(nav.refunds), shown, |(record, _, refund)| format!("{}:{}", record.id, refund.id))
            .link(
                t!(refunds.amount),
                |(it, charge, _)| purchase::path(it.id, Some(charge)),
                |(.., it)| money(it.money),
            )
            .column(t!(refunds.state), |(.., refund)| refunds::state(refund.state))
            .column(t!(customer.purchase), |(record, ..)| titled(record))
            .column(t!(refunds.updated), |(.., refund)| time(refund.updated_at))
            .or(empty(Icon::REFUND, t!(refunds.none), t!(customer.no_refunds)));
    table_card(t!(nav.refunds), rows.len(), table)
}

fn purchase_table(holdings: &Holdings) -> AnyView {
    let rows = &holdings.purchases;
    let table = Table::new(t!(customer.purchases), &rows[..rows.len().min(ROWS)], |record| record.id)
        .link(t!(customer.purchase), |record| purchase::path(record.id, None), titled)
        .column(t!(common.source), |record| source(&record.subject.source))
        .number(t!(customer.spent), |record| sums(&Sums::spent_on([record])))
        .column(t!(purchase.paid), |record| last_paid(record).map(time))
        .or(empty(Icon::LIST, t!(customer.no_purchases), t!(customer.no_purchases_hint)));
    table_card(t!(customer.purchases), rows.len(), table)
}

fn note_card(holdings: &Holdings, notes: &Paged<Note>) -> AnyView {
    let hidden = [("customer", holdings.customer.to_string())];
    let form = holdings.name.is_some().then(|| {
        view! {
            <Form action=AddNote::PATH hidden>
                <TextArea label=t!(customer.note) name="text" required=true />
                <button class="button">{t!(customer.add_note)}</button>
            </Form>
        }
    });
    let entry = |note: &Note| {
        moment(
            Tone::Neutral,
            note.at,
            note.author.clone(),
            view! { <p class="prose">{note.text.clone()}</p> },
        )
    };
    let list = match &notes.rows[..] {
        [] => muted(t!(customer.no_notes)),
        rows => view! { <ol class="timeline">{rows.iter().map(entry).collect_view()}</ol> }.into_any(),
    };
    let pager = pager(notes);
    view! { <Card title=t!(customer.notes)>{form}{list}{pager}</Card> }.into_any()
}

fn correction(cx: &Cx, holdings: &Holdings) -> Option<AnyView> {
    if !cx.can(Correct::PATH) || holdings.purchases.is_empty() {
        return None;
    }
    let choice = |record: &Record| {
        let date = last_paid(record).map(format::date).unwrap_or_default();
        let sandbox = (record.environment == Environment::Sandbox).then(|| t!(common.sandbox));
        let label = Vec::from_iter([purchase::name(record), date].into_iter().chain(sandbox)).join(" · ");
        (format!("{}:{}", record.id, record.state.corrections.len()), label)
    };
    let purchases = holdings.purchases.iter().take(ROWS).map(choice).collect();
    let charges = holdings.purchases.iter().flat_map(|record| record.state.charges.values());
    let names =
        BTreeSet::from_iter(charges.filter_map(|charge| Some(charge.payment.units.as_ref()?.name.clone())));
    let directions = vec![("true".to_owned(), t!(customer.give)), ("false".to_owned(), t!(customer.take))];
    let form = move || {
        view! {
            <Form action=Correct::PATH confirm=t!(customer.confirm_correction)>
                <Select label=t!(customer.purchase) name="purchase" options=purchases />
                <Select label=t!(customer.direction) name="give" options=directions />
                <Input label=t!(customer.how_many) name="amount" inputmode="numeric" required=true />
                {unit_field(names)}
                <TextArea label=t!(customer.reason) name="note" required=true />
                {submit(t!(customer.correct))}
            </Form>
        }
    };
    let card = view! {
        <Card title=t!(customer.correction) hint=t!(customer.correction_hint)>
            <Disclosure summary=t!(customer.new_correction)>{form()}</Disclosure>
        </Card>
    };
    Some(card.into_any())
}

/// A choice of the units that the customer has bought, so that the backend never gets a misspelt name.
fn unit_field(names: BTreeSet<String>) -> AnyView {
    if names.is_empty() {
        return view! { <Input label=t!(customer.units) name="name" required=true /> }.into_any();
    }
    view! { <Select label=t!(customer.units) name="name" options=name_options(names) /> }.into_any()
}

#[server(prefix = "/do", endpoint = "customers/note")]
pub async fn add_note(customer: CustomerId, text: String) -> Result<Done, Failure> {
    let cx = Cx::current();
    cx.desk.add_note(customer, &text, cx.actor()).await?;
    Ok(Done::say(t!(customer.note_added)))
}

/// `purchase` is its id and how many corrections it had when the form was shown, as in `7:0`.
#[server(prefix = "/do", endpoint = "customers/correct")]
pub async fn correct(
    purchase: String,
    give: bool,
    amount: String,
    name: String,
    note: String,
) -> Result<Done, Failure> {
    let cx = Cx::current();
    let chosen = purchase.split_once(':').and_then(|(id, round)| id.parse().ok().zip(round.parse().ok()));
    let (id, round) = chosen.ok_or_else(Failure::not_found)?;
    let amount = whole_number(&amount).filter(|amount| (1..=MAX_CORRECTION).contains(amount));
    let amount = amount.ok_or_else(|| Failure::invalid(t!(customer.bad_amount, MAX_CORRECTION)))?;
    let units = Units { amount: if give { amount } else { -amount }, name };
    cx.desk.correct(PurchaseId(id), round, units, &note, cx.actor()).await?;
    Ok(Done::say(t!(customer.corrected)))
}

/// Digits alone, of any width. A separator is refused, since `1.000` is one or a thousand by region.
pub(super) fn whole_number(text: &str) -> Option<i64> {
    desk::support::plain_text(text).trim().trim_start_matches('#').parse().ok()
}
