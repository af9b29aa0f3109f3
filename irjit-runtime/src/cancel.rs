//! The flag by which another thread stops a call.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Stops running calls from any thread. Its clones are the same token.
///
/// A call that watches the token returns [`Cancelled`](crate::ErrorKind::Cancelled) at its next
/// loop iteration or function call. A Rust callback that is running is not interrupted, nor
/// is a [`Func`](crate::Func) that a call without this token has returned.
#[derive(Clone, Debug, Default)]
pub struct CancelToken(Arc<AtomicBool>);

impl CancelToken {
    /// A token that is not cancelled.
    pub fn new() -> Self {
        Self::default()
    }

    /// Stops the calls that watch this token, and those that begin later.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) was called.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    #[inline]
    pub(crate) fn flag(&self) -> &AtomicBool {
        &self.0
    }
}
