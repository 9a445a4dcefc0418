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
use providers::{Rejection, RejectionCause, Reply, Webhook};
use tokio::sync::{Semaphore, SemaphorePermit};

use super::SLOW_CLIENT;

const TRACE_ID: HeaderName = HeaderName::from_static("x-trace-id");

/// The bytes of all bodies in memory at once. They count as they arrive, so announcing a size reserves nothing.
/// Growing buffers and their copies take about three times this.
static MEMORY: Semaphore = Semaphore::const_new(24 << 20);
/// Large bodies leave this much to the others. A few that stall could otherwise stop all intake.
const KEPT_FOR_USUAL_BODIES: usize = 16 << 20;

enum Unread {
    Refused(Rejection),
    Overloaded,
}

pub async fn receive(State(desk): State<Desk>, Path(source): Path<String>, request: Request) -> Response {
    let (parts, mut body) = request.into_parts();
    let Some(source) = desk.sources().get(&source) else {
        discard(body);
        return (StatusCode::NOT_FOUND, "there is no source of that name").into_response();
    };
    // The memory is held until the reply, whether or not the body comes whole.
    let (mut bytes, mut memory) = (Vec::new(), MEMORY.try_acquire_many(0).expect("it is never closed"));
    let read = tokio::time::timeout(SLOW_CLIENT, read(&mut body, &mut bytes, &mut memory)).await;
    let read = read.unwrap_or_else(|_| {
        Err(Unread::Refused(RejectionCause::Malformed.because("the body came too slowly")))
    });
    let webhook = Webhook { headers: parts.headers, body: bytes.into() };

    let received = match read {
        Ok(()) => desk.receive(source, webhook).await,
        Err(Unread::Refused(rejection)) => {
            discard(body);
            desk.refuse(source, webhook, rejection).await
        }
        Err(Unread::Overloaded) => {
            discard(body);
            desk.shed(source, &webhook)
        }
    };
    ([(TRACE_ID, received.id.to_string())], respond(received.reply)).into_response()
}

fn respond(Reply { status, content_type, body }: Reply) -> Response {
    (status, [(CONTENT_TYPE, content_type)], body).into_response()
}

async fn read(body: &mut Body, bytes: &mut Vec<u8>, memory: &mut SemaphorePermit<'_>) -> Result<(), Unread> {
    let too_large = || Unread::Refused(RejectionCause::TooLarge.because("the body is over 1 MiB"));
    if body.size_hint().lower() > MAX_BODY_BYTES as u64 {
        return Err(too_large());
    }
    while let Some(frame) = body.frame().await {
        let frame =
            frame.map_err(|_| Unread::Refused(RejectionCause::Malformed.because("the body was cut off")))?;
        let Some(chunk) = frame.data_ref() else { continue };
        let length = bytes.len() + chunk.len();
        if length > MAX_BODY_BYTES {
            *bytes = Vec::new();
            return Err(too_large());
        }
        if length > USUAL_BODY_BYTES && MEMORY.available_permits() < KEPT_FOR_USUAL_BODIES {
            return Err(Unread::Overloaded);
        }
        memory.merge(MEMORY.try_acquire_many(chunk.len() as u32).map_err(|_| Unread::Overloaded)?);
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
