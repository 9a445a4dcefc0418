//! What an agent needs to answer a ticket. Verdicts and replies are plain data; the dashboard words them.

mod case;
mod customer;
mod pasted;
mod progress;
mod reply;
mod search;
mod timeline;
mod verdict;

pub use self::{
    case::Case,
    customer::{MAX_CORRECTION, Note, repeat_refunds},
    pasted::{Pasted, plain_text},
    progress::{Pending, Progress, Tracked},
    reply::{Line, Route},
    search::Hit,
    timeline::{Event, Moment},
    verdict::{Account, Goods, OtherRefund, Standing, Verdict},
};
