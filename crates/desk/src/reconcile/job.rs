//! Works through a source's runs, oldest first, one step at a time.

use std::time::Duration;

use model::{Finding, HOUR, MINUTE, Report};
use providers::{ApiError, Found, HistoryQuery};
use serde::{Deserialize, Serialize};

use super::{
    Discrepancy, DiscrepancyKind, Recorder, Run, RunKind, RunState,
    inquiries::{self, Inquiry},
    plan::{Setback, Span, Stage},
    runs,
};
use crate::{
    Desk, Error, Result,
    alerts::{self, AlertKind},
    jobs::{Job, Next, back_off},
};

/// Between calls about single refunds. It is far inside every store's limit.
const PAUSE: Duration = Duration::from_millis(25);
/// How often one step may fail before its stage is given up. The next run covers the same ground.
const FAILURES: u32 = 5;

/// One for each source, which is what keeps its runs inside the store's rate limit.
#[derive(Serialize, Deserialize)]
pub(crate) struct Reconcile {
    pub(super) source: String,
}

/// A store's failure counts against the run. The desk's own is retried like any job's.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub(super) enum Fault {
    Store(#[from] ApiError),
    Desk(#[from] Error),
}

/// What one step leaves to be saved.
#[derive(Default)]
struct Step {
    found: Vec<Discrepancy>,
    raised: Vec<Inquiry>,
    answered: Option<Inquiry>,
    read: Option<Span>,
    pause: Duration,
}

impl Job for Reconcile {
    const KIND: &str = "reconcile";

    fn key(&self) -> String {
        self.source.clone()
    }

    async fn run(self, desk: &Desk, _attempt: u32) -> Result<Next> {
        while !desk.stopping.is_cancelled() {
            let Some(mut run) = runs::unfinished(&mut desk.db.snapshot().await?, &self.source).await? else {
                return Ok(Next::Done);
            };
            if let Some((_, retry_at)) = run.waiting().filter(|&(_, retry_at)| retry_at > desk.now()) {
                return Ok(Next::RepeatAt(retry_at));
            }
            match run.step(desk).await {
                Ok(step) => tokio::time::sleep(run.advance(desk, step).await?).await,
                Err(Fault::Store(error)) => run.set_back(desk, error).await?,
                Err(Fault::Desk(error)) => return Err(error),
            }
            if run.state != RunState::Running && run.kind != RunKind::Bill {
                run.alert(desk).await?;
            }
        }
        Ok(Next::RepeatAt(desk.now()))
    }
}

impl Run {
    async fn step(&mut self, desk: &Desk) -> Result<Step, Fault> {
        let source = desk.source(&self.source).map_err(|error| ApiError::Permanent(error.to_string()))?;
        let mut recorder = Recorder::new(desk, source).await?;
        recorder.release_history = self.release_history;

        if let Some(inquiry) = inquiries::next(desk, self.id).await? {
            let found = inquiry.ask(&recorder).await?;
            let pause = if source.provider.has_api() { PAUSE } else { Duration::ZERO };
            return Ok(Step { found, answered: Some(inquiry), pause, ..Step::default() });
        }
        match self.plan.stages.front().cloned() {
            Some(Stage::Unsettled) => {
                let raised = inquiries::about_unsettled(desk, source).await?;
                self.counts.checked += raised.len();
                self.plan.stages[0] = Stage::Ending(None);
                Ok(Step { raised, ..Step::default() })
            }
            Some(Stage::Read(query)) => self.read_page(&recorder, query).await,
            Some(Stage::Ending(read)) => {
                self.plan.stages.pop_front();
                Ok(Step { read, ..Step::default() })
            }
            None => Ok(Step::default()),
        }
    }

    async fn read_page(&mut self, recorder: &Recorder<'_>, query: HistoryQuery) -> Result<Step, Fault> {
        let Recorder { desk, source, .. } = recorder;
        let page = source.provider.history(&query, desk.now()).await?;
        // A refusal is announced as this run's failure, so only success is noted.
        if page.called {
            alerts::note_call(desk, &source.name, None).await?;
        }
        let checked = page.found.len();
        let (mut found, mut events, mut reports, mut listed) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for entry in page.found {
            match entry {
                Found::Event { notification, body } => events.push((notification, body)),
                Found::Report(report) => reports.push(report),
                Found::Listed(refund) => listed.push(refund),
                Found::Unusable(why) => found.push(Discrepancy::unreadable(why)),
            }
        }
        found.extend(recorder.events(events).await?);
        for report in recorder.news(reports).await? {
            found.extend(record_with_details(recorder, report).await?);
            tokio::time::sleep(PAUSE).await;
        }
        let raised = inquiries::about_listed(desk, source, listed).await?;

        self.counts.checked += checked;
        self.plan.stages[0] = match page.next {
            Some(cursor) => Stage::Read(HistoryQuery { cursor: Some(cursor), ..query }),
            None => Stage::Ending(Some(Span {
                environment: query.environment,
                since: query.since,
                until: page.complete_until,
            })),
        };
        Ok(Step { found, raised, pause: page.pause, ..Step::default() })
    }

    /// Saves a step, and says how long to wait before the next.
    async fn advance(&mut self, desk: &Desk, step: Step) -> Result<Duration> {
        self.plan.setback = None;
        let mut tx = desk.db.write().await?;
        inquiries::add(&mut tx, self.id, step.raised).await?;
        if let Some(inquiry) = step.answered {
            inquiry.remove(&mut tx, self.id).await?;
        }
        if let Some(span) = step.read {
            span.save(&mut tx, &self.source).await?;
        }
        self.save(&mut tx, step.found, desk.now()).await?;
        tx.commit().await?;
        Ok(step.pause)
    }

    async fn alert(&self, desk: &Desk) -> Result<()> {
        let unreadable = self.counts.found.get(&DiscrepancyKind::Unreadable);
        match self
            .problem
            .clone()
            .or(unreadable.map(|count| format!("entries that could not be read: {count}")))
        {
            Some(problem) => {
                alerts::raise(desk, AlertKind::ReconciliationFailed, &self.source, &problem).await
            }
            None => alerts::clear(desk, AlertKind::ReconciliationFailed, &self.source).await,
        }
    }

    /// Waits as the store asks, or gives up the stage and goes on to the next.
    async fn set_back(&mut self, desk: &Desk, error: ApiError) -> Result<()> {
        let now = desk.now();
        let failures = self.plan.setback.take().map_or(0, |setback| setback.failures) + 1;
        tracing::warn!(source = self.source, run = self.id, failures, %error, "a step of a reconciliation failed");
        // Someone is waiting for any other kind.
        let patience = if self.kind == RunKind::Scheduled { HOUR } else { 2 * MINUTE };
        let retry_at = match &error {
            ApiError::Retry { at, .. } if failures < FAILURES => {
                Some(at.unwrap_or(now + back_off(failures))).filter(|&at| at <= now + patience)
            }
            _ => None,
        };

        let mut tx = desk.db.write().await?;
        if let Some(retry_at) = retry_at {
            self.plan.setback = Some(Setback { failures, reason: error.to_string(), retry_at });
        } else {
            self.problem.get_or_insert(error.to_string());
            self.plan.stages.pop_front();
            if matches!(error, ApiError::Retry { at: Some(_), .. }) {
                // The store has asked to be left alone.
                self.plan.stages.clear();
            }
            inquiries::clear(&mut tx, self.id).await?;
        }
        self.save(&mut tx, Vec::new(), now).await?;
        tx.commit().await
    }
}

/// Makes a row's lookup at once, so that the run can say what came of it. One that fails is left in the
/// fact, and so to the job that retries lookups.
async fn record_with_details(recorder: &Recorder<'_>, mut report: Report) -> Result<Option<Discrepancy>> {
    let needed = report.fact.findings.iter().enumerate().find_map(|(place, finding)| match finding {
        Finding::LookupNeeded(lookup) => Some((place, lookup.clone())),
        _ => None,
    });
    let mut details = Vec::new();
    if let (Some((place, lookup)), Some(purchase)) = (needed, &report.purchase)
        && let Ok(answer) = recorder.source.provider.lookup(purchase, &lookup, recorder.desk.now()).await
    {
        details = answer;
        report.fact.findings.remove(place);
    }
    recorder.report(report, details).await
}
