//! The large constants of a macro's text, which the binary holds as bytes.

/// Bytes that compiled code can read in place.
#[repr(C, align(64))]
pub struct Aligned<const N: usize>(pub [u8; N]);

/// What a string of hex digits spelled, before it was taken out of the text.
#[derive(Clone, Copy)]
pub struct Blob {
    /// Where in what is left of the text the digits were.
    pub at: usize,
    /// The case of the letters among them.
    pub is_upper_case: bool,
    /// What they spelled.
    pub bytes: &'static [u8],
}

/// The text as it was written.
pub(super) fn restore(rest: &str, blobs: &[Blob]) -> String {
    let len = rest.len() + blobs.iter().map(|blob| 2 * blob.bytes.len()).sum::<usize>();
    let (mut text, mut done) = (Vec::with_capacity(len), 0);
    for &Blob { at, is_upper_case, bytes } in blobs {
        text.extend_from_slice(&rest.as_bytes()[done..at]);
        done = at;
        let digits = if is_upper_case { b"0123456789ABCDEF" } else { b"0123456789abcdef" };
        for &byte in bytes {
            text.push(digits[usize::from(byte >> 4)]);
            text.push(digits[usize::from(byte & 15)]);
        }
    }
    text.extend_from_slice(&rest.as_bytes()[done..]);
    String::from_utf8(text).expect("digits were put between characters")
}
