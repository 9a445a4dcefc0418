//! `POST /webhooks/{source}`: reads a body within bounds and hands it to the desk.

use axum::{
    body::{Body, HttpBody},
    extract::{Path, Request, State},
    http::{HeaderName, StatusCode, header::CONTENT_TYPE},
    response::{IntoResponse, Response},
};
use desk::{
    Desk,
    intake::{MAX_BODY_BYTES, USUAL_BODY_BYTES},
};
use http_body_util::{BodyExt, Limited};
use providers::{RejectionCause, Reply, Webhook};
use tokio::sync::{Semaphore, SemaphorePermit};

use super::SLOW_CLIENT;

const TRACE_ID: HeaderName = HeaderName::from_static("x-trace-id");

/// The bytes that all bodies in memory may have beyond the usual size. They count as they arrive, so announcing
/// a size reserves nothing. The number of connections bounds the rest, so uploads that stall cannot crowd out
/// a usual one.
static EXCESS: Semaphore = Semaphore::const_new(16 << 20);

enum Unread {
    TooLarge,
    /// It may be authentic, so the store must send it again.
    Incomplete(&'static str),
}

pub async fn receive(State(desk): State<Desk>, Path(source): Path<String>, request: Request) -> Response {
    let (parts, mut body) = request.into_parts();
    let Some(source) = desk.sources().get(&source) else {
        discard(body);
        return (StatusCode::NOT_FOUND, "there is no source of that name").into_response();
    };
    // The excess is held until the reply, whether or not the body comes whole.
    let (mut bytes, mut excess) = (Vec::new(), EXCESS.try_acquire_many(0).expect("it is never closed"));
    let read = tokio::time::timeout(SLOW_CLIENT, read(&mut body, &mut bytes, &mut excess)).await;
    let webhook = Webhook { headers: parts.headers, body: bytes.into() };

    let received = match read.unwrap_or(Err(Unread::Incomplete("the body came too slowly"))) {
        Ok(()) => desk.receive(source, webhook).await,
        Err(Unread::TooLarge) => {
            discard(body);
            desk.refuse(source, webhook, RejectionCause::TooLarge.because("the body is over 1 MiB")).await
        }
        Err(Unread::Incomplete(problem)) => {
            discard(body);
            desk.shed(source, &webhook, problem)
        }
    };
    ([(TRACE_ID, received.id.to_string())], respond(received.reply)).into_response()
}

fn respond(Reply { status, content_type, body }: Reply) -> Response {
    (status, [(CONTENT_TYPE, content_type)], body).into_response()
}

async fn read(body: &mut Body, bytes: &mut Vec<u8>, excess: &mut SemaphorePermit<'_>) -> Result<(), Unread> {
    if body.size_hint().lower() > MAX_BODY_BYTES as u64 {
        return Err(Unread::TooLarge);
    }
    bytes.reserve(USUAL_BODY_BYTES.min(body.size_hint().lower() as usize));
    while let Some(frame) = body.frame().await {
        let frame = frame.map_err(|_| Unread::Incomplete("the body was cut off"))?;
        let Some(chunk) = frame.data_ref() else { continue };
        let length = bytes.len() + chunk.len();
        if length > MAX_BODY_BYTES {
            *bytes = Vec::new();
            return Err(Unread::TooLarge);
        }
        let more = length.saturating_sub(USUAL_BODY_BYTES) - excess.num_permits();
        let more = EXCESS.try_acquire_many(more as u32);
        excess.merge(more.map_err(|_| Unread::Incomplete("there is no room for so large a body just now"))?);
        bytes.extend_from_slice(chunk);
    }
    Ok(())
}

/// Reads on for a while after refusing, or a client that is still writing sees a reset instead of the reply.
fn discard(body: Body) {
    let mut rest = Limited::new(body, 16 * MAX_BODY_BYTES);
    tokio::spawn(tokio::time::timeout(
        SLOW_CLIENT,
        async move { while let Some(Ok(_)) = rest.frame().await {} },
    ));
}
