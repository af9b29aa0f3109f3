//! Stands in for `debugger` where no code has line tables, or no debugger would read them.

pub(crate) enum Registration {}

impl Registration {
    pub(crate) fn new(_: &[u8], _: impl Fn(usize) -> Option<usize>) -> Option<Self> {
        None
    }
}
