//! Forms. A post that works redirects; one that is refused shows its page again with what was typed.

use std::{sync::Arc, time::Duration};

use axum::{
    Router,
    body::{Body, Bytes, to_bytes},
    extract::{FromRequest, Request},
    http::{StatusCode, Uri, header},
    response::{IntoResponse, Redirect, Response},
};
use desk::staff::same_token;
use futures::future::BoxFuture;
use leptos::server_fn::error::FromServerFnError;
use serde::{Deserialize, Serialize};
use tower::ServiceExt;
use url::{Position, Url, form_urlencoded};

use super::{ClientAddress, Cx, Failure, Result, flash};
use crate::i18n::t;

pub(crate) const CSRF_FIELD: &str = "csrf";
/// The page that a form was on.
pub(crate) const BACK_FIELD: &str = "back";
/// Anyone may post the sign-in form, and must not be able to keep a connection by sending it byte by byte.
const FORM_WITHIN: Duration = Duration::from_secs(10);

/// What a server function returns when it has worked.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Done {
    message: Option<String>,
    to: Option<String>,
}

impl Done {
    /// Returns to the form's page and shows this there, once.
    pub fn say(message: String) -> Self {
        Self { message: Some(message), to: None }
    }

    /// Goes to another page of the dashboard instead.
    pub fn go_to(self, path: impl Into<String>) -> Self {
        Self { to: Some(path.into()), ..self }
    }
}

/// The names and values of a form or a query string.
#[derive(Clone, Default)]
pub(crate) struct Fields(pub Vec<(String, String)>);

impl Fields {
    pub fn parse(encoded: &[u8]) -> Self {
        Self(form_urlencoded::parse(encoded).into_owned().collect())
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.iter().find(|(key, _)| *key == name).map(|(_, value)| value)
    }
}

/// A refused post. It lives only as long as its request, so what was typed is never stored.
pub(crate) struct Refused {
    pub action: String,
    pub fields: Fields,
    pub failure: Failure,
    /// Set by the form that has shown the failure. If none does, the page must.
    pub shown: std::sync::atomic::AtomicBool,
}

#[derive(Clone)]
pub(super) enum Target {
    ServerFunction,
    Upload(Arc<dyn Fn(Cx, Request) -> BoxFuture<'static, Result<Done>> + Send + Sync>),
}

pub(super) async fn handle(cx: Cx, request: Request, target: Target, pages: Router) -> Result<Response> {
    let (fields, outcome) = match target {
        Target::ServerFunction => {
            let body = tokio::time::timeout(FORM_WITHIN, Bytes::from_request(request, &())).await;
            let body = body.map_err(|late| {
                Failure::new(StatusCode::REQUEST_TIMEOUT, t!(common.bad_form, late.to_string()))
            })?;
            let body =
                body.map_err(|error| Failure::new(error.status(), t!(common.bad_form, error.body_text())))?;
            let fields = Fields::parse(&body);
            check_sender(&cx, &fields)?;
            (fields, call_server_function(&cx, body).await)
        }
        Target::Upload(receive) => {
            let fields = cx.query_fields();
            check_sender(&cx, &fields)?;
            (fields, receive(cx.clone(), request).await)
        }
    };
    let back = fields.get(BACK_FIELD).and_then(local);
    match outcome {
        Ok(Done { message, to }) => {
            let to = to.as_deref().and_then(local).or(back).unwrap_or_default();
            let flash = message.map(|message| [flash::set(&cx, &message)]);
            Ok((flash, Redirect::to(&to.to_string())).into_response())
        }
        Err(failure) => show_again(&cx, pages, back.unwrap_or(cx.uri.clone()), fields, failure).await,
    }
}

/// Refuses a post that another site made a browser send.
///
/// Browsers say where a post comes from. A client that does not say is no browser, and so carries nobody
/// else's cookies. A session's token is required as well, except to sign in, which has no session yet.
fn check_sender(cx: &Cx, fields: &Fields) -> Result<()> {
    let from_here = match (cx.header("sec-fetch-site"), cx.header(header::ORIGIN)) {
        (Some(site), _) => matches!(site, "same-origin" | "none"),
        (None, Some(origin)) => Url::parse(origin).is_ok_and(|origin| {
            Some(&origin[Position::BeforeHost..Position::AfterPort]) == cx.header(header::HOST)
                || cx
                    .desk
                    .settings()
                    .public_url
                    .as_ref()
                    .is_some_and(|public| public.origin() == origin.origin())
        }),
        (None, None) => true,
    };
    let has_token =
        cx.csrf_token().is_none_or(|token| same_token(token, fields.get(CSRF_FIELD).unwrap_or_default()));
    if from_here && (has_token || cx.uri.path() == "/login") {
        Ok(())
    } else {
        Err(Failure::new(StatusCode::FORBIDDEN, t!(common.stale_form)))
    }
}

/// Asks for the result as JSON, since Leptos would answer a browser by putting errors in the URL.
async fn call_server_function(cx: &Cx, form: Bytes) -> Result<Done> {
    let request =
        Request::post(cx.uri.path()).body(form.into()).map_err(|error| Failure::unavailable(&error))?;
    let (reply, body) = leptos_axum::handle_server_fns(request).await.into_response().into_parts();
    let body = to_bytes(body, usize::MAX).await.map_err(|error| Failure::unavailable(&error))?;
    if reply.status.is_success() {
        serde_json::from_slice(&body).map_err(|error| Failure::unavailable(&error))
    } else {
        Err(Failure::de(body))
    }
}

async fn show_again(cx: &Cx, pages: Router, page: Uri, fields: Fields, failure: Failure) -> Result<Response> {
    let action = cx.uri.path().to_owned();
    let refused = Refused { action, fields, failure: failure.clone(), shown: false.into() };
    let mut request = Request::new(Body::empty());
    *request.uri_mut() = page;
    *request.headers_mut() = cx.headers.clone();
    request.extensions_mut().insert(cx.session.clone());
    request.extensions_mut().insert(ClientAddress(cx.address));
    request.extensions_mut().insert(Arc::new(refused));
    let Ok(response) = pages.oneshot(request).await;
    if response.status() == StatusCode::OK {
        Ok((failure.status(), response).into_response())
    } else {
        Err(failure)
    }
}

/// A path on this site. Browsers read `//host` and `/\host` as another site.
fn local(path: &str) -> Option<Uri> {
    let rest = path.strip_prefix('/')?;
    if rest.starts_with(['/', '\\']) { None } else { path.parse().ok() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_redirect_never_leaves_the_site() {
        for path in
            ["https://example.com", "//example.com", "/\\example.com", "/\t/example.com", "", "/a\r\nb"]
        {
            assert_eq!(local(path), None, "{path:?}");
        }
        assert_eq!(local("/deliveries?source=ios").unwrap(), "/deliveries?source=ios");
    }
}
