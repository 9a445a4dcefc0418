//! What needs a person now, then how the stores' traffic looks.

use desk::{
    intake::Outcome,
    queries::{
        due::{Due, DueRequest},
        paging::Seek,
        traffic::HourCount,
    },
    reviews::ReviewRow,
};
use model::{Environment, HOUR, ReviewState, Timestamp};
use serde::Deserialize;

use super::{deliveries::outcome_name, evidence, prelude::*, reviews, sources::no_sources};

const SHOWN: usize = 5;

#[derive(Deserialize)]
struct Query {
    #[serde(default)]
    period: Period,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Period {
    #[default]
    Day,
    Week,
}

/// The deliveries of a period, cut into bars of equal length that end with this hour.
struct Traffic {
    since: Timestamp,
    bars: u32,
    hours_per_bar: u32,
    counts: Vec<HourCount>,
}

impl Traffic {
    async fn load(cx: &Cx, period: Period) -> Result<Self> {
        let (bars, hours_per_bar) = match period {
            Period::Day => (24, 1),
            Period::Week => (42, 4),
        };
        let since = cx.desk.now().floor(HOUR) - HOUR * (bars * hours_per_bar - 1);
        Ok(Self { since, bars, hours_per_bar, counts: cx.desk.traffic(since).await? })
    }

    fn production(&self, wanted: impl Fn(&HourCount) -> bool) -> i64 {
        self.sum(|it| it.environment == Environment::Production && wanted(it))
    }

    fn sum(&self, wanted: impl Fn(&HourCount) -> bool) -> i64 {
        self.counts.iter().filter(|it| wanted(it)).map(|it| it.count).sum()
    }

    fn chart(&self) -> AnyView {
        let length = HOUR * self.hours_per_bar;
        let starts: Vec<_> = (0..self.bars).map(|bar| self.since + length * bar).collect();
        let plots = [(Outcome::New, "1"), (Outcome::Duplicate, "rest"), (Outcome::Rejected, "bad")].map(
            |(outcome, ink)| {
                let count = |&start| {
                    self.production(|it| it.outcome == outcome && (start..start + length).contains(&it.hour))
                };
                Plot::whole(outcome_name(outcome), ink, starts.iter().map(count))
            },
        );
        let steps = Vec::from_iter(starts.iter().copied().map(format::time));
        Chart { label: t!(overview.chart), shape: Shape::StackedCounts, steps: &steps, plots: plots.into() }
            .view()
    }

    fn by_source(&self, cx: &Cx) -> AnyView {
        let names: Vec<_> = cx.desk.sources().keys().collect();
        let count = |name: &str, outcomes: &[Outcome]| {
            self.production(|it| it.source == name && outcomes.contains(&it.outcome))
        };
        let figure = |count: i64| if count > 0 { format::number(count).into_any() } else { muted("0") };
        Table::new(t!(overview.by_source), &names, |name| name)
            .link(t!(common.source), |name| href("/deliveries", &[("source", name)]), |name| source(name))
            .number(t!(nav.deliveries), |name| figure(count(name, &[Outcome::New, Outcome::Duplicate])))
            .number(t!(overview.events), |name| figure(count(name, &[Outcome::New, Outcome::Polled])))
            .number(t!(overview.duplicates), |name| figure(count(name, &[Outcome::Duplicate])))
            .number(t!(deliveries.rejected), |name| match count(name, &[Outcome::Rejected]) {
                0 => figure(0),
                rejected => link(format!("/sources#{name}"), badge(Tone::Bad, format::number(rejected))),
            })
            .number(t!(common.sandbox), |name| {
                figure(self.sum(|it| it.source == **name && it.environment == Environment::Sandbox))
            })
            .view()
    }
}

pub async fn page(cx: Cx) -> Result<Page> {
    let Query { period } = cx.query()?;
    let oldest = cx.desk.reviews(Environment::Production, Some(ReviewState::Open), &Seek::First, SHOWN);
    let (due, requests, reviews) = tokio::try_join!(cx.desk.due(), cx.desk.soonest_requests(SHOWN), oldest)?;
    let traffic = Traffic::load(&cx, period).await?;
    let traffic = if cx.desk.sources().is_empty() {
        no_sources()
    } else {
        view! { <div class="card-body">{traffic.chart()}</div>{traffic.by_source(&cx)} }.into_any()
    };
    let periods = vec![("day", t!(overview.day)), ("week", t!(overview.week))];
    let actions = tabs(t!(overview.period), "period", periods);
    let body = view! {
        {tiles(&due)}
        <div class="columns">{deadlines(&requests)}{waiting(&reviews.rows)}</div>
        <Card title=t!(overview.traffic) hint=t!(overview.traffic_hint) actions flush=true>{traffic}</Card>
    };
    Ok(Page::new(t!(nav.overview), body).subtitle(t!(overview.due, due.total())).due(due))
}

fn tiles(due: &Due) -> AnyView {
    let next = match due.next_deadline {
        Some(deadline) => t!(overview.next_deadline, format::time(deadline)),
        None => t!(overview.no_requests),
    };
    let tile = |label, count: i64, hint: String, tone: Tone, href: &str| {
        view! {
            <Stat label value=format::number(count) hint=hint.into_any() tone=tone.when(count > 0) href />
        }
    };
    view! {
        <div class="stats">
            {tile(t!(overview.requests), due.evidence_requests, next, Tone::Neutral, "/evidence")}
            {tile(t!(overview.reviews), due.reviews, t!(overview.reviews_hint), Tone::Neutral, "/reviews")}
            {tile(t!(overview.parked), due.parked, t!(overview.parked_hint), Tone::Bad, "/effects")}
        </div>
    }
    .into_any()
}

fn deadlines(requests: &[DueRequest]) -> AnyView {
    let table = Table::new(t!(overview.soonest), requests, |request| request.id)
        .link(
            t!(overview.time_left),
            |request| evidence::path(request.id),
            |request| countdown(request.deadline),
        )
        .column(t!(common.source), |request| source(&request.source))
        .column(t!(overview.charge), |request| id(&request.charge_id))
        .or(empty(Icon::CHECK, t!(overview.no_requests), t!(overview.no_requests_hint)));
    view! {
        <Card title=t!(overview.soonest) actions=link("/evidence", t!(overview.all_requests)) flush=true>
            {table}
        </Card>
    }
    .into_any()
}

fn waiting(reviews: &[ReviewRow]) -> AnyView {
    let table = Table::new(t!(overview.oldest), reviews, |review| review.id)
        .link(
            t!(reviews.reason),
            |review| reviews::path(review.id),
            |review| reviews::cause_name(review.cause),
        )
        .minor(t!(common.source), |review| source(&review.source))
        .column(t!(overview.opened), |review| ago(review.opened_at))
        .number(t!(overview.stake), |review| money(review.stake))
        .or(empty(Icon::CHECK, t!(overview.no_reviews), t!(overview.no_reviews_hint)));
    view! {
        <Card title=t!(overview.oldest) actions=link("/reviews", t!(overview.all_reviews)) flush=true>
            {table}
        </Card>
    }
    .into_any()
}
