//! BERT's uncased WordPiece. The `tokenizers` crate has this and every other model's.

use std::collections::HashMap;
use unicode_categories::UnicodeCategories;
use unicode_normalization::UnicodeNormalization;

/// A longer word is unknown.
const LONGEST_WORD: usize = 100;

pub struct Tokenizer(HashMap<String, i64>);

impl Tokenizer {
    /// `vocabulary` has a token on each line, in the order of their numbers.
    pub fn new(vocabulary: &str) -> Self {
        Self(vocabulary.lines().map(str::to_owned).zip(0..).collect())
    }

    /// At most `limit` tokens, with those that mark the start and the end.
    pub fn encode(&self, sentence: &str, limit: usize) -> Vec<i64> {
        let mut text = String::new();
        for letter in sentence.to_lowercase().nfd().filter(|it| !it.is_mark_nonspacing()) {
            match letter {
                _ if stands_alone(letter) => text.extend([' ', letter, ' ']),
                _ if letter.is_other() && !letter.is_whitespace() => {}
                _ => text.push(letter),
            }
        }
        let unknown = || vec![self.0["[UNK]"]];
        let words = text.split_whitespace().flat_map(|it| self.pieces(it).unwrap_or_else(unknown));
        [self.0["[CLS]"]]
            .into_iter()
            .chain(words.take(limit - 2))
            .chain([self.0["[SEP]"]])
            .collect()
    }

    /// Splits a word by taking the longest known piece each time.
    fn pieces(&self, mut word: &str) -> Option<Vec<i64>> {
        if word.chars().count() > LONGEST_WORD {
            return None;
        }
        let mut pieces = Vec::new();
        while !word.is_empty() {
            let prefix = if pieces.is_empty() { "" } else { "##" };
            let find = |end| Some((end, *self.0.get(&format!("{prefix}{}", word.get(..end)?))?));
            let (end, piece) = (1..=word.len()).rev().find_map(find)?;
            pieces.push(piece);
            word = &word[end..];
        }
        Some(pieces)
    }
}

/// Punctuation and Chinese characters are words of their own.
fn stands_alone(letter: char) -> bool {
    let is_chinese = matches!(letter, '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{2fa1f}');
    is_chinese || letter.is_ascii_punctuation() || letter.is_punctuation()
}
