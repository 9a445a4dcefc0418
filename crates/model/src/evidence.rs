//! A store's questions about a charge, and the windows in which they can be answered.

use minicbor::{Decode, Encode};

use crate::{PromptId, Timestamp, Verdict, words};

words! {
    #[derive(Encode, Decode)]
    #[cbor(index_only)]
    pub enum PromptKind {
        /// Apple's CONSUMPTION_REQUEST: the customer has asked for a refund.
        #[n(0)]
        Consumption,
        /// Google's chargeback review.
        #[n(1)]
        Chargeback,
        /// A Stripe dispute, which is answered at Stripe.
        #[n(2)]
        Dispute,
    }
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub struct Prompt {
    /// Apple's notification UUID, Google's pending refund token or Stripe's dispute id.
    #[n(0)]
    pub id: PromptId,
    #[n(1)]
    pub kind: PromptKind,
    /// When the window closes if this prompt is the one that opens it.
    #[n(2)]
    pub deadline: Timestamp,
    #[n(3)]
    pub reason: Option<String>,
}

words! {
    #[derive(Encode, Decode)]
    #[cbor(index_only)]
    pub enum AnswerOutcome {
        /// Left unanswered on purpose.
        #[n(0)]
        Withheld,
        /// The store took the answer.
        #[n(1)]
        Accepted,
    }
}

/// Tied to a prompt, not a window, because a late prompt can redraw the windows.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub struct Answered {
    #[n(0)]
    pub prompt: PromptId,
    #[n(1)]
    pub outcome: AnswerOutcome,
}

words! {
    pub enum RequestState {
        Open,
        /// The store accepted our answer.
        Answered,
        Withheld,
        Missed,
        /// The store decided before we answered.
        Decided,
    }
}

words! {
    /// Why a request has not been answered yet. Those that a person can do most about come first.
    pub enum Waiting {
        /// Complete, in a source where only people send.
        Ready,
        NoConsent,
        NoUsage,
        /// Recorded as both undelivered and used.
        ContradictoryUsage,
        /// The store refused the answer, and would again.
        Refused,
        KeyRefused,
        NoCredentials,
        AtStore,
        /// A later prompt came after an accepted answer.
        AskedAgain,
        ConsentWithdrawn,
        AdvancedCommerce,
        SharedPurchase,
        Retrying,
        Scheduled,
        Sending,
        AskingBackend,
        Preparing,
        Shadow,
        Imported,
        ArrivedLate,
        /// No instance was running when the answer was due.
        Stopped,
    }
}

impl Waiting {
    /// The reason to give once the deadline has passed.
    pub fn once_missed(self) -> Self {
        if matches!(self, Self::Scheduled | Self::Sending | Self::AskingBackend) {
            Self::Stopped
        } else {
            self
        }
    }
}

/// One evidence request: a first prompt, and every later one until the deadline or the store's decision.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Window {
    pub kind: PromptKind,
    /// Earliest first, and never empty.
    pub prompts: Vec<(Timestamp, PromptId)>,
    pub deadline: Timestamp,
    pub reason: Option<String>,
    pub decision: Option<(Timestamp, Verdict)>,
    pub answers: Vec<(Timestamp, Answered)>,
}

impl Window {
    pub fn opened_at(&self) -> Timestamp {
        self.prompts[0].0
    }

    pub fn first_prompt(&self) -> &PromptId {
        &self.prompts[0].1
    }

    pub fn has_prompt(&self, prompt: &PromptId) -> bool {
        self.prompts.iter().any(|(_, id)| id == prompt)
    }

    pub fn latest_prompt(&self) -> &PromptId {
        &self.prompts[self.prompts.len() - 1].1
    }

    /// The state by the facts alone; see [`RequestState::at`] for the passing of the deadline.
    pub fn state(&self) -> RequestState {
        match (self.answers.iter().map(|(_, answered)| answered.outcome).max(), self.decision) {
            (Some(AnswerOutcome::Accepted), _) => RequestState::Answered,
            (Some(AnswerOutcome::Withheld), _) => RequestState::Withheld,
            (None, Some((at, _))) if at < self.deadline => RequestState::Decided,
            (None, Some(_)) => RequestState::Missed,
            (None, None) => RequestState::Open,
        }
    }
}

impl RequestState {
    pub fn at(self, now: Timestamp, deadline: Timestamp) -> Self {
        if self == Self::Open && deadline <= now { Self::Missed } else { self }
    }
}
