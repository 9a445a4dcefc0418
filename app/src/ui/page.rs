//! A page, and the document around it.

use std::sync::atomic::Ordering;

use axum::{
    http::StatusCode,
    response::{Html, IntoResponse, Redirect, Response},
};
use desk::{queries::due::Due, staff::Language};
use leptos::{prelude::*, server_fn::ServerFn};
use model::Word;

use super::{Form, Icon, Tone, countdown_units, href, icon, nav::nav, notice};
use crate::{
    i18n::{self, t},
    islands::{Controls, Live},
    pages::{sign_in::SignOut, team::role_name},
    web::{Cx, live::FRAME_PATH},
};

const PRODUCT: &str = "Refund Desk";

/// What a page handler returns. Its content refreshes by itself whenever the desk changes.
#[must_use]
pub struct Page {
    title: String,
    body: AnyView,
    subtitle: Option<AnyView>,
    badges: Option<AnyView>,
    actions: Option<AnyView>,
    parent: Option<(String, String)>,
    status: StatusCode,
    live: bool,
    gate: bool,
    redirect: Option<String>,
    due: Option<Due>,
}

impl Page {
    pub fn new(title: impl Into<String>, body: impl IntoAny) -> Self {
        Self {
            title: title.into(),
            body: body.into_any(),
            subtitle: None,
            badges: None,
            actions: None,
            parent: None,
            status: StatusCode::OK,
            live: true,
            gate: false,
            redirect: None,
            due: None,
        }
    }

    /// Sends the reader to another page instead.
    pub fn redirect(to: impl Into<String>) -> Self {
        Self { redirect: Some(to.into()), ..Self::new("", ()) }
    }

    pub(crate) fn error(status: StatusCode, title: String, message: String) -> Self {
        let body = view! {
            <p class="muted prose">{message}</p>
            <div><a class="button" href="/">{t!(common.go_home)}</a></div>
        };
        Self { status, ..Self::new(title, body).still() }
    }

    pub fn subtitle(self, subtitle: impl IntoAny) -> Self {
        Self { subtitle: Some(subtitle.into_any()), ..self }
    }

    /// Shown beside the title.
    pub fn badges(self, badges: impl IntoAny) -> Self {
        Self { badges: Some(badges.into_any()), ..self }
    }

    /// Buttons at the end of the header.
    pub fn actions(self, actions: impl IntoAny) -> Self {
        Self { actions: Some(actions.into_any()), ..self }
    }

    /// The list that this page belongs to. It is linked above the title and marked in the sidebar.
    pub fn parent(self, label: String, path: impl Into<String>) -> Self {
        Self { parent: Some((label, path.into())), ..self }
    }

    /// For a page that has already counted what the sidebar shows.
    pub fn due(self, due: Due) -> Self {
        Self { due: Some(due), ..self }
    }

    /// Refreshes only the sidebar. For a page that is costly, or that must not change under the reader.
    pub fn still(self) -> Self {
        Self { live: false, ..self }
    }

    /// Leaves out the sidebar, as for someone who has not signed in.
    pub(crate) fn gate(self) -> Self {
        Self { gate: true, ..self }
    }

    pub(crate) async fn respond(self, cx: &Cx) -> Response {
        if let Some(to) = &self.redirect {
            return Redirect::to(to).into_response();
        }
        let framed = cx.signed_in.is_some() && !self.gate;
        let due = match self.due {
            _ if !framed => None,
            // Without its counts, the page can still say that the database is down.
            None => Some(cx.desk.due().await.unwrap_or_default()),
            counted => counted,
        };
        let (flash, clear_flash) = cx.take_flash().unzip();
        let status = self.status;
        let html = Owner::new().with(|| self.document(cx, due, flash).to_html());
        (status, clear_flash, Html(format!("<!DOCTYPE html>{html}"))).into_response()
    }

    fn document(self, cx: &Cx, due: Option<Due>, flash: Option<String>) -> AnyView {
        let asset = |name: &str| format!("{}/{name}", cx.settings.assets);
        let language = match i18n::language() {
            Language::Zh => "zh-Hans",
            other => other.as_str(),
        };
        let title = format!("{} · {PRODUCT}", self.title);
        let count = due.map(|due| due.total()).filter(|total| *total > 0).map(|total| format!("({total}) "));
        let tab_title = count.clone().unwrap_or_default() + &title;
        let path = self.parent.as_ref().map_or(cx.uri.path(), |(_, path)| path);
        let section = format!("/{}", path.split(['/', '?']).nth(1).unwrap_or_default());
        let refresh =
            if self.live { cx.here().to_owned() } else { href(FRAME_PATH, &[("section", &section)]) };
        let toast = flash
            .map(|message| view! { <div class="toast" role="status">{icon(Icon::CHECK)}{message}</div> });
        let body = match due {
            Some(due) => self.framed(cx, &due, &section),
            None => self.bare(cx),
        };
        view! {
            <html lang=language>
                <head>
                    <meta charset="utf-8" />
                    <meta name="viewport" content="width=device-width, initial-scale=1" />
                    <title>{tab_title}</title>
                    <link rel="icon" href=asset("icon.svg") />
                    <link rel="stylesheet" href=asset("app.css") />
                    <link rel="modulepreload" href=asset("app.js") />
                    <script type="module" src=asset("start.js")></script>
                </head>
                <body
                    data-url=cx.here().to_owned()
                    data-refresh=refresh
                    data-title=title
                    data-due=count
                    data-refused=cx.refused.is_some()
                >
                    {body}
                    {toast}
                    <Controls copied=t!(common.copied) />
                </body>
            </html>
        }
        .into_any()
    }

    fn bare(self, cx: &Cx) -> AnyView {
        view! {
            <main class="gate">
                {brand(cx)}
                <section>
                    <div class="stack tight">
                        <h1>{self.title}</h1>
                        {self.subtitle.map(|subtitle| view! { <p class="muted">{subtitle}</p> })}
                    </div>
                    {unshown_failure(cx)}
                    {self.body}
                </section>
            </main>
        }
        .into_any()
    }

    fn framed(self, cx: &Cx, due: &Due, section: &str) -> AnyView {
        let crumb = self.parent.map(|(label, path)| view! { <a class="crumb" href=path>{label}</a> });
        view! {
            <a class="skip button" href="#content">{t!(nav.skip)}</a>
            <div class="frame">
                <aside class="sidebar">
                    {brand(cx)}
                    {nav(cx, due, section)}
                    <p class="keys"><kbd>"j"</kbd><kbd>"k"</kbd>{t!(nav.row_keys)}</p>
                </aside>
                <div>
                    {topbar(cx)}
                    <main id="content" class="content" tabindex="-1" data-live=self.live>
                        <header class="page-header">
                            <div>
                                {crumb}
                                <div class="row"><h1>{self.title}</h1>{self.badges}</div>
                                {self.subtitle.map(|subtitle| view! { <div class="muted">{subtitle}</div> })}
                            </div>
                            {self.actions.map(|actions| view! { <div class="row">{actions}</div> })}
                        </header>
                        {unshown_failure(cx)}
                        {self.body}
                    </main>
                </div>
            </div>
        }
        .into_any()
    }
}

fn brand(cx: &Cx) -> AnyView {
    let logo = format!("{}/icon.svg", cx.settings.assets);
    view! {
        <a class="brand" href="/"><img src=logo alt="" width="26" height="26" /><span>{PRODUCT}</span></a>
    }
    .into_any()
}

/// The failure of a post whose form is no longer on the page, as when a colleague settled the matter first.
fn unshown_failure(cx: &Cx) -> Option<AnyView> {
    let refused = cx.refused.as_ref().filter(|refused| !refused.shown.load(Ordering::Relaxed))?;
    let failure = notice(Tone::Bad, refused.failure.message.clone());
    Some(view! { <div id="refusal" role="alert" data-touched="">{failure}</div> }.into_any())
}

fn topbar(cx: &Cx) -> AnyView {
    let staff = cx.staff();
    let query = cx.query_fields().get("q").filter(|_| cx.uri.path() == "/search").map(str::to_owned);
    view! {
        <header class="topbar">
            <form class="search" role="search" action="/search">
                {icon(Icon::SEARCH)}
                <input
                    type="search"
                    name="q"
                    value=query
                    aria-label=t!(nav.search)
                    placeholder=t!(nav.search_hint)
                    autocomplete="off"
                    spellcheck="false"
                    data-shortcut="/"
                />
                <kbd aria-hidden="true">"/"</kbd>
            </form>
            <Live
                now_ms=cx.desk.now().millis()
                units=countdown_units()
                online=t!(nav.live)
                offline=t!(nav.offline)
            />
            <details class="menu">
                <summary aria-label=t!(nav.menu, &staff.name)>
                    <span class="avatar" aria-hidden="true">{staff.name.chars().next()}</span>
                </summary>
                <div class="menu-items">
                    <p>
                        <strong>{staff.name.clone()}</strong>
                        <br />
                        <span class="muted small">
                            {format!("{} · {}", role_name(staff.role), cx.zone.iana_name().unwrap_or_default())}
                        </span>
                    </p>
                    <a href="/account">{t!(nav.account)}</a>
                    <Form action=SignOut::PATH><button>{t!(nav.sign_out)}</button></Form>
                </div>
            </details>
        </header>
    }
    .into_any()
}
