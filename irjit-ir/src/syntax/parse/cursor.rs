//! Tokens: punctuation, words and strings.

use super::Parser;
use crate::advice;
use crate::diagnostic::Diagnostic;
use crate::ir::Name;
use crate::source::Span;
use crate::syntax::{Parsed, begins_word, continues_word};
use std::borrow::Cow;

/// A place in the text that the parser can go back to.
#[derive(Clone, Copy, Debug)]
pub struct Checkpoint {
    next: usize,
    last_end: usize,
}

impl<'a> Parser<'a> {
    /// The current place, for looking ahead by more than a token.
    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint { next: self.next, last_end: self.last_end }
    }

    /// Goes back to a checkpoint. No region may have been parsed since.
    pub fn restore(&mut self, checkpoint: Checkpoint) {
        (self.next, self.last_end) = (checkpoint.next, checkpoint.last_end);
    }

    /// The text that is yet to be parsed.
    pub fn rest(&self) -> &'a str {
        &self.text[self.next..]
    }

    /// The first byte of the next token, or zero at the end.
    pub fn peek(&self) -> u8 {
        self.byte(self.next)
    }

    /// Where the next token begins, for [`Self::since`] and [`Self::rewind`].
    pub fn mark(&self) -> usize {
        self.next
    }

    /// Goes back to a mark. No region may have been parsed since.
    pub fn rewind(&mut self, mark: usize) {
        (self.next, self.last_end) = (mark, mark);
    }

    /// The span from a mark to the end of the last token.
    pub fn since(&self, mark: usize) -> Span {
        Span::new(mark..self.last_end.max(mark))
    }

    /// The span of the next token.
    pub fn here(&self) -> Span {
        let first = self.rest().chars().next().map_or(0, char::len_utf8);
        let wordy = continues_word(self.peek()) || b"%^@#!".contains(&self.peek());
        // Recovery asks again and again within one word, so the scan must be bounded too.
        let after = self.rest().bytes().skip(first).take(if wordy { 60 } else { 0 });
        let more = after.take_while(|&byte| continues_word(byte)).count();
        Span::new(self.next..self.next + first + more)
    }

    /// The text of a span.
    pub fn slice(&self, span: Span) -> &'a str {
        &self.text[span.range()]
    }

    /// The error for when `what` should come next, but does not.
    pub fn expected(&self, what: impl std::fmt::Display) -> Diagnostic {
        let found = self.slice(self.here());
        let message = match found {
            "" => format!("expected {what}, but the text ends"),
            "\"" => format!("expected {what}, but found a string"),
            _ => format!("expected {what}, but found `{}`", found.escape_debug()),
        };
        // What is missing at the end of a line is that line's fault.
        let on_next_line = self.text[self.last_end..self.next].contains('\n') && self.last_end > 0;
        let span = if on_next_line { Span::new(self.last_end..self.last_end) } else { self.here() };
        // Recovery asks again and again, so the advice sees only what is near.
        let before =
            &self.text[self.text.ceil_char_boundary(self.next.saturating_sub(64))..self.next];
        let rest = &self.rest()[..self.rest().floor_char_boundary(64)];
        let mut error = Diagnostic::invalid(span, message);
        error.help = advice::for_syntax(&what.to_string(), before, rest);
        error
    }

    /// Whether this keyword or punctuation comes next.
    #[inline]
    pub fn at(&self, token: &str) -> bool {
        self.peek() == token.as_bytes()[0] && self.at_all_of(token.as_bytes())
    }

    /// As [`Self::at`], once the first byte is known to match.
    fn at_all_of(&self, token: &[u8]) -> bool {
        if (1..token.len()).any(|at| self.byte(self.next + at) != token[at]) {
            return false;
        }
        let after = self.byte(self.next + token.len());
        match token {
            b"-" => after != b'>',
            b"{" => after != b'-' || self.byte(self.next + 2) != b'#',
            _ => !(begins_word(token[0]) && continues_word(after)),
        }
    }

    /// Takes this keyword or punctuation if it comes next.
    #[inline]
    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.at(token);
        if found {
            self.advance(token.len());
        }
        found
    }

    /// Takes this keyword or punctuation.
    pub fn expect(&mut self, token: &str) -> Parsed {
        if self.eat(token) { Ok(()) } else { Err(self.expected(format_args!("`{token}`"))) }
    }

    /// The bare word that comes next, or nothing.
    pub fn peek_word(&self) -> &'a str {
        let len = if begins_word(self.peek()) { self.run(self.next, continues_word) } else { 0 };
        &self.text[self.next..self.next + len]
    }

    /// Takes the next word if it is one of `words`.
    pub fn eat_one_of(&mut self, words: &[&'static str]) -> Option<&'static str> {
        words.iter().copied().find(|word| self.eat(word))
    }

    /// Any bare word.
    pub fn word(&mut self) -> Parsed<&'a str> {
        let word = self.peek_word();
        if word.is_empty() {
            return Err(self.expected("a word"));
        }
        self.advance(word.len());
        Ok(word)
    }

    /// A bare word or a string.
    pub fn word_or_string(&mut self) -> Parsed<Name> {
        if self.peek() == b'"' { self.string() } else { self.word().map(Name::new) }
    }

    /// `@name` or `@"name"`
    pub fn symbol_name(&mut self) -> Parsed<Name> {
        let first = self.byte(self.next + 1);
        if self.peek() != b'@' || !(begins_word(first) || first == b'"') {
            return Err(self.expected("a symbol such as `@name`"));
        }
        self.next += 1;
        self.word_or_string()
    }

    /// A string that holds text.
    pub fn string(&mut self) -> Parsed<Name> {
        let mark = self.mark();
        let bytes = self.string_bytes()?;
        let refusal = |_| Diagnostic::unsupported(self.since(mark), "a name that is not UTF-8");
        std::str::from_utf8(&bytes).map(Name::new).map_err(refusal)
    }

    /// A string, with its escapes replaced.
    pub(super) fn string_bytes(&mut self) -> Parsed<Cow<'a, [u8]>> {
        let mark = self.mark();
        let mut rest = self.raw_string()?;
        if rest.contains(char::REPLACEMENT_CHARACTER) {
            return Err(Diagnostic::unsupported(self.since(mark), "a string that is not UTF-8")
                .with_help(
                    r"save the file as UTF-8, or write each byte as an escape such as \E9",
                ));
        }
        if !rest.contains('\\') {
            return Ok(Cow::Borrowed(rest.as_bytes()));
        }
        let mut bytes = Vec::with_capacity(rest.len());
        while let Some((plain, escape)) = rest.split_once('\\') {
            let (byte, len) = unescape(escape.as_bytes()).ok_or_else(|| {
                Diagnostic::invalid(self.since(mark), "unknown escape in a string")
                    .with_help(r#"the escapes are \\, \", \n, \t and two hex digits, as in \0A"#)
            })?;
            bytes.extend(plain.bytes().chain([byte]));
            rest = &escape[len..];
        }
        bytes.extend(rest.bytes());
        Ok(Cow::Owned(bytes))
    }

    /// What stands between a string's quotes.
    pub(super) fn raw_string(&mut self) -> Parsed<&'a str> {
        if self.peek() != b'"' {
            return Err(self.expected("a string"));
        }
        let start = self.next;
        let end = self
            .string_end(start)
            .ok_or_else(|| Diagnostic::invalid(self.here(), "this string has no closing `\"`"))?;
        self.advance(end - start);
        Ok(&self.text[start + 1..end - 1])
    }

    /// Where the string that opens at `start` ends, if it does so on its line.
    pub(super) fn string_end(&self, start: usize) -> Option<usize> {
        let mut at = start + 1;
        loop {
            let piece = &self.text[at..at + self.text[at..].find('"')?];
            if piece.contains('\n') {
                return None;
            }
            at += piece.len() + 1;
            if piece.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 0 {
                return Some(at);
            }
        }
    }

    /// A name with its sigil, such as `%x`, `^bb0` or `#map`.
    pub(super) fn sigil_name(&mut self, sigil: u8, what: &str) -> Parsed<&'a str> {
        let len = if self.peek() == sigil { self.name_len(self.next + 1) } else { 0 };
        if len == 0 {
            return Err(self.expected(what));
        }
        let name = &self.text[self.next..=self.next + len];
        self.advance(name.len());
        Ok(name)
    }

    /// The length of the name that follows a sigil.
    pub(super) fn name_len(&self, start: usize) -> usize {
        if self.byte(start).is_ascii_digit() {
            self.run(start, |byte| byte.is_ascii_digit())
        } else {
            self.run(start, |byte| continues_word(byte) || byte == b'-')
        }
    }

    pub(super) fn at_end(&self) -> bool {
        self.next >= self.text.len()
    }

    pub(super) fn byte(&self, at: usize) -> u8 {
        let bytes = self.text.as_bytes();
        if at < bytes.len() { bytes[at] } else { 0 }
    }

    /// How many bytes from `start` on pass `test`.
    pub(super) fn run(&self, start: usize, test: impl Fn(u8) -> bool) -> usize {
        let (bytes, mut end) = (self.text.as_bytes(), start);
        while end < bytes.len() && test(bytes[end]) {
            end += 1;
        }
        end - start
    }

    /// Takes a token of `len` bytes, and the spaces and comments after it.
    pub(super) fn advance(&mut self, len: usize) {
        self.next += len;
        self.last_end = self.next;
        loop {
            match self.peek() {
                b' ' | b'\n' | b'\t' | b'\r' => self.next += 1,
                0 if !self.at_end() => self.next += 1,
                b'/' if self.byte(self.next + 1) == b'/' => self.next = self.line_end(self.next),
                _ => return,
            }
        }
    }

    pub(super) fn line_end(&self, at: usize) -> usize {
        self.text[at..].find('\n').map_or(self.text.len(), |len| at + len)
    }
}

/// The byte that an escape stands for, and the escape's length after its backslash.
fn unescape(escape: &[u8]) -> Option<(u8, usize)> {
    let digit = |byte: u8| char::from(byte).to_digit(16);
    match *escape {
        [byte @ (b'"' | b'\\'), ..] => Some((byte, 1)),
        [b'n', ..] => Some((b'\n', 1)),
        [b't', ..] => Some((b'\t', 1)),
        [high, low, ..] => Some(((digit(high)? * 16 + digit(low)?) as u8, 2)),
        _ => None,
    }
}
