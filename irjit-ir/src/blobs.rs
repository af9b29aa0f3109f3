//! The long strings of hex digits in a text, which spell large constants.
//!
//! A binary holds each as bytes, once. Pre-lowered artifacts name them by number, so the rule that
//! finds them must never change. It looks at the text alone, which can be restored exactly.

use crate::syntax::decode_hex;
use std::ops::Range;

/// The fewest digits of a blob.
const LEAST_DIGITS: usize = 16384;

/// A `dense_resource` begins with its alignment, which is no part of the constant.
const ALIGNMENT_DIGITS: usize = 8;

/// One string of digits.
pub struct Blob {
    /// Where they are in the text.
    pub digits: Range<usize>,
    /// The case of all the letters among them.
    pub is_upper_case: bool,
    /// What they spell.
    pub bytes: Vec<u8>,
}

/// The blobs of `text`, in order.
pub fn find(text: &str) -> impl Iterator<Item = Blob> {
    let (mut end, mut before) = (0, "");
    text.split('"').filter_map(move |piece| {
        let is_resource = std::mem::replace(&mut before, piece).trim_end().ends_with(':');
        end += piece.len() + 1;
        let skipped = if is_resource { ALIGNMENT_DIGITS } else { 0 };
        let digits =
            piece.strip_prefix("0x")?.get(skipped..).filter(|it| it.len() >= LEAST_DIGITS)?;
        let has_any = |letters: &str| letters.chars().any(|letter| digits.contains(letter));
        let is_upper_case = !has_any("abcdef");
        let bytes = decode_hex(digits).filter(|_| is_upper_case || !has_any("ABCDEF"))?;
        Some(Blob { digits: end - 1 - digits.len()..end - 1, is_upper_case, bytes })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_long_digits_of_one_case_are_blobs() {
        let long = |digits: &str| digits.repeat(LEAST_DIGITS / digits.len());
        let (upper, lower, mixed, odd) = (long("0A"), long("b1"), long("aB"), long("12") + "3");
        let text = format!(
            r#"dense<"0x{upper}"> dense<"0x{mixed}"> dense<"0x{odd}"> dense<"0x{}"> w: "0x04000000{lower}""#,
            &upper[2..]
        );
        let found: Vec<_> =
            find(&text).map(|it| (&text[it.digits], it.is_upper_case, it.bytes)).collect();
        let len = LEAST_DIGITS / 2;
        assert!(found == [(&*upper, true, vec![0x0a; len]), (&*lower, false, vec![0xb1; len])]);
    }
}
