//! One line of the route table.

use std::sync::Arc;

use axum::{
    Router,
    extract::{DefaultBodyLimit, Request},
    http::Method,
    response::{IntoResponse, Response},
    routing::{get, post},
};
use desk::staff::Role;
use futures::{FutureExt, future::BoxFuture};
use leptos::server_fn::ServerFn;

use super::{
    App, Cx, Done, Failure, Result, cx,
    post::{self, Target},
};
use crate::ui::Page;

/// Who may use a route.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Anyone,
    /// Staff with this role or a higher one.
    Staff(Role),
}

impl Access {
    pub fn admits(self, role: Option<Role>) -> bool {
        match self {
            Self::Anyone => true,
            Self::Staff(least) => role.is_some_and(|role| role >= least),
        }
    }

    fn max_form_bytes(self) -> usize {
        match self {
            // Strangers can hold one of these in memory on every connection.
            Self::Anyone => 32 << 10,
            Self::Staff(_) => 256 << 10,
        }
    }
}

pub struct Route {
    /// In axum's syntax, such as `/deliveries/{id}`.
    pub path: &'static str,
    pub access: Access,
    handler: Handler,
}

enum Handler {
    Get(Arc<dyn Fn(Cx) -> BoxFuture<'static, Result<Response>> + Send + Sync>),
    Post(Target),
}

impl Route {
    pub fn page<F>(path: &'static str, access: Access, page: fn(Cx) -> F) -> Self
    where
        F: Future<Output = Result<Page>> + Send + 'static,
    {
        let handler = move |cx: Cx| async move { Ok(page(cx.clone()).await?.respond(&cx).await) }.boxed();
        Self { path, access, handler: Handler::Get(Arc::new(handler)) }
    }

    /// A `GET` that is not a page: a download or a stream.
    pub fn stream<F, R>(path: &'static str, access: Access, stream: fn(Cx) -> F) -> Self
    where
        F: Future<Output = Result<R>> + Send + 'static,
        R: IntoResponse,
    {
        let handler = move |cx| stream(cx).map(|result| result.map(R::into_response)).boxed();
        Self { path, access, handler: Handler::Get(Arc::new(handler)) }
    }

    /// A server function that a [`Form`](crate::ui::Form) posts to.
    pub fn action<S: ServerFn<Output = Done, Error = Failure>>(access: Access) -> Self {
        Self { path: S::PATH, access, handler: Handler::Post(Target::ServerFunction) }
    }

    /// Takes the post of a form with `upload=true`. The handler reads the multipart body, and bounds it.
    pub fn upload<F>(path: &'static str, access: Access, receive: fn(Cx, Request) -> F) -> Self
    where
        F: Future<Output = Result<Done>> + Send + 'static,
    {
        let target = Target::Upload(Arc::new(move |cx, request| receive(cx, request).boxed()));
        Self { path, access, handler: Handler::Post(target) }
    }

    pub fn method(&self) -> Method {
        match self.handler {
            Handler::Get(_) => Method::GET,
            Handler::Post(_) => Method::POST,
        }
    }

    pub(super) fn mount_get(&self, router: Router, app: &Arc<App>) -> Router {
        let Handler::Get(handler) = &self.handler else { return router };
        let (app, access, handler) = (app.clone(), self.access, handler.clone());
        router.route(self.path, get(move |request| cx::serve(app, access, request, move |cx, _| handler(cx))))
    }

    pub(super) fn mount_post(&self, router: Router, app: &Arc<App>, pages: &Router) -> Router {
        let Handler::Post(target) = &self.handler else { return router };
        let (app, access, target, pages) = (app.clone(), self.access, target.clone(), pages.clone());
        let handler = move |cx, request| post::handle(cx, request, target, pages);
        let route = post(move |request| cx::serve(app, access, request, handler));
        router.route(self.path, route.layer(DefaultBodyLimit::max(access.max_form_bytes())))
    }
}
