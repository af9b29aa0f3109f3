//! Constant vectors and tensors.
//!
//! The type follows the elements, so they are skipped at first and then read straight into bytes.

use super::Parser;
use crate::diagnostic::{Diagnostic, count};
use crate::ir::{Attr, Dense, Type};
use crate::limits::MAX_CONSTANT_GROWTH;
use crate::source::Span;
use crate::syntax::Parsed;
use std::sync::Arc;

impl Parser<'_> {
    /// `dense<…>`, `dense_resource<…>` or `sparse<…>`, with its type unless that is `known`.
    pub(super) fn elements(&mut self, known: Option<&Type>) -> Parsed<Attr> {
        let span = self.here();
        let keyword = self.word()?;
        self.expect("<")?;
        let body = self.mark();
        self.skip_elements()?;
        let ty = match known {
            Some(ty) => ty.clone(),
            None => self.colon_type()?,
        };
        check_type(&ty, span)?;
        let after = self.checkpoint();
        self.rewind(body);
        let bytes = match keyword {
            "dense" => Arc::new(self.dense_literal(&ty, span)?),
            "sparse" => Arc::new(self.sparse_literal(&ty, span)?),
            _ => self.resource(&ty)?,
        };
        self.expect(">")?;
        self.restore(after);
        self.constant_bytes += if Arc::strong_count(&bytes) == 1 { bytes.len() } else { 0 };
        Ok(shortest(Dense { ty, bytes }).into())
    }

    fn skip_elements(&mut self) -> Parsed {
        loop {
            let plain = self.run(self.next, |byte| !matches!(byte, b'>' | b'"' | b'/' | b'{' | 0));
            self.advance(plain);
            match self.peek() {
                b'"' => drop(self.raw_string()?),
                b'/' | b'>' | b'{' | 0 => return self.expect(">"),
                _ => {}
            }
        }
    }

    fn dense_literal(&mut self, ty: &Type, span: Span) -> Parsed<Vec<u8>> {
        let mut bytes = Vec::new();
        match self.peek() {
            b'"' => return self.hex_elements(ty, span),
            b'[' => {
                let shape = ty.static_shape().unwrap_or_default();
                self.rows(&shape, ty.element(), &mut bytes)?;
            }
            b'(' if !matches!(ty.element(), Type::Complex(_)) => {
                self.pairs(ty.element(), &mut bytes)?;
                let found = bytes.len() / ty.element().byte_size().unwrap_or(1) as usize;
                if ty.element_count() != Some(found as i64) {
                    let message = format!("{} do not fill `{ty}`", count(found, "element"));
                    return Err(Diagnostic::invalid(span, message));
                }
            }
            b'>' if ty.element_count() == Some(0) => {}
            _ => self.dense_element(ty.element(), &mut bytes)?,
        }
        self.check_growth(bytes.len(), span)?;
        Ok(bytes)
    }

    fn rows(&mut self, shape: &[i64], element: &Type, bytes: &mut Vec<u8>) -> Parsed {
        let span = self.here();
        let Some((&size, inner)) = shape.split_first() else {
            self.check_growth(bytes.len(), span)?;
            return self.dense_element(element, bytes);
        };
        let found = self.list("[", "]", |p| p.rows(inner, element, bytes))?.len();
        if found as i64 == size {
            return Ok(());
        }
        let message = format!("this list has {}, but the type needs {size}", count(found, "item"));
        Err(Diagnostic::invalid(span, message))
    }

    /// MLIR reads `((1, 2), (3, 4))` as four elements in a row.
    fn pairs(&mut self, element: &Type, bytes: &mut Vec<u8>) -> Parsed {
        if !self.eat("(") {
            return self.rows(&[], element, bytes);
        }
        self.nested(|p| {
            p.pairs(element, bytes)?;
            p.expect(",")?;
            p.pairs(element, bytes)?;
            p.expect(")")
        })
    }

    fn dense_element(&mut self, ty: &Type, bytes: &mut Vec<u8>) -> Parsed {
        let Type::Complex(part) = ty else {
            Dense::encode(&self.number_of(ty)?, bytes);
            return Ok(());
        };
        self.expect("(")?;
        self.dense_element(part, bytes)?;
        self.expect(",")?;
        self.dense_element(part, bytes)?;
        self.expect(")")
    }

    fn check_growth(&self, bytes: usize, span: Span) -> Parsed {
        if self.constant_bytes.saturating_add(bytes)
            <= (1 << 26).max(self.text.len() * MAX_CONSTANT_GROWTH)
        {
            return Ok(());
        }
        let limit = format!("the limit of {MAX_CONSTANT_GROWTH} times the text");
        Err(Diagnostic::unsupported(span, format!("constants that take more memory than {limit}")))
    }

    /// `[[row, column], …], [value, …]`, stored densely.
    fn sparse_literal(&mut self, ty: &Type, span: Span) -> Parsed<Vec<u8>> {
        let size = ty.element().byte_size().unwrap_or(0) as usize;
        if self.at(">") {
            return Ok(vec![0; size]);
        }
        let total = size.saturating_mul(ty.element_count().unwrap_or(0) as usize);
        self.check_growth(total, span)?;
        let positions = self.sparse_positions(ty)?;
        self.expect(",")?;
        let values_type = Type::tensor(&[(positions.len() as i64).into()], ty.element().clone());
        let values = self.dense_literal(&values_type, span)?;
        let mut bytes = vec![0; total];
        for (position, value) in positions.into_iter().zip(values.chunks(size).cycle()) {
            bytes[position * size..][..size].copy_from_slice(value);
        }
        Ok(bytes)
    }

    fn sparse_positions(&mut self, ty: &Type) -> Parsed<Vec<usize>> {
        let shape = ty.static_shape().unwrap_or_default();
        let position = |p: &mut Self| {
            let mark = p.mark();
            let index = if p.at("[") { p.integers()? } else { vec![p.integer()?; shape.len()] };
            let pairs = || index.iter().zip(&shape);
            if index.len() != shape.len() || pairs().any(|(at, &size)| !(0..size).contains(at)) {
                let message = format!("this is not an index into `{ty}`");
                return Err(Diagnostic::invalid(p.since(mark), message));
            }
            Ok(pairs().fold(0, |position, (at, size)| position * size + at) as usize)
        };
        if self.at("[") { self.list("[", "]", position) } else { Ok(vec![position(self)?]) }
    }

    fn hex_elements(&mut self, ty: &Type, span: Span) -> Parsed<Vec<u8>> {
        let error = self.expected("`0x` and pairs of hex digits in this string");
        let bytes = self.raw_string()?.strip_prefix("0x").and_then(decode_hex).ok_or(error)?;
        let count = ty.element_count().unwrap_or(0) as usize;
        if ty.element().width() == Some(1) && !ty.element().is_float() {
            match bytes[..] {
                [byte @ (0 | 0xff)] => return Ok(vec![byte & 1]),
                _ if bytes.len() == count.div_ceil(8) => {
                    return Ok((0..count).map(|at| bytes[at / 8] >> (at % 8) & 1).collect());
                }
                _ => {}
            }
        }
        check_length(&bytes, ty, true, span)?;
        Ok(widened(&bytes, ty.element()).unwrap_or(bytes))
    }
}

fn check_type(ty: &Type, span: Span) -> Parsed {
    if ty.shaped().is_none() || ty.static_shape().is_none() {
        let message = format!("elements need a shaped type with static sizes, but have `{ty}`");
        return Err(Diagnostic::invalid(span, message));
    }
    let numeric = !ty.element().is_vector() && ty.element().byte_size().is_some();
    if !numeric || scalar(ty.element()).width() == Some(0) || ty.element_count().is_none() {
        return Err(Diagnostic::unsupported(span, format!("a constant of type `{ty}`")));
    }
    Ok(())
}

fn scalar(element: &Type) -> &Type {
    if let Type::Complex(part) = element { part } else { element }
}

/// Fails unless `bytes` holds the elements of `ty` as MLIR stores them, or one if that is allowed.
pub(super) fn check_length(bytes: &[u8], ty: &Type, splat: bool, span: Span) -> Parsed {
    let parts = if matches!(ty.element(), Type::Complex(_)) { 2 } else { 1 };
    let size = parts * u128::from(scalar(ty.element()).width().unwrap_or(0).div_ceil(8));
    let needed = size * ty.element_count().unwrap_or(0) as u128;
    if bytes.len() as u128 == needed || (splat && bytes.len() as u128 == size) {
        return Ok(());
    }
    let message = format!("the data has {}, but `{ty}` needs {needed}", count(bytes.len(), "byte"));
    Err(Diagnostic::invalid(span, message))
}

/// MLIR's bytes as irjit stores them, if that differs: padded, and with the spare bits cleared.
pub(super) fn widened(bytes: &[u8], element: &Type) -> Option<Vec<u8>> {
    let (width, size) = (scalar(element).width()? as usize, scalar(element).byte_size()? as usize);
    if width == size * 8 {
        return None;
    }
    let stored = width.div_ceil(8);
    let mut wide = vec![0; bytes.len() / stored * size];
    for (to, from) in wide.chunks_mut(size).zip(bytes.chunks(stored)) {
        to[..stored].copy_from_slice(from);
        to[stored - 1] &= 0xff >> (stored * 8 - width);
    }
    Some(wide)
}

pub(crate) fn decode_hex(digits: &str) -> Option<Vec<u8>> {
    const BAD: u8 = 0xf0;
    static VALUES: [u8; 256] = {
        let (mut values, mut byte) = ([BAD; 256], 0);
        while byte < 128 {
            if let Some(value) = (byte as u8 as char).to_digit(16) {
                values[byte] = value as u8;
            }
            byte += 1;
        }
        values
    };
    let digits = digits.as_bytes();
    let (mut bytes, mut seen, mut at) = (vec![0; digits.len() / 2], 0, 0);
    // A plain loop, because the macros run this unoptimised over all of a model's weights.
    let out = &mut bytes[..];
    while at < out.len() {
        let (high, low) = (VALUES[digits[2 * at] as usize], VALUES[digits[2 * at + 1] as usize]);
        seen |= high | low;
        out[at] = high << 4 | low;
        at += 1;
    }
    (seen & BAD == 0 && digits.len().is_multiple_of(2)).then_some(bytes)
}

/// Equal constants get equal bytes: one element if all are the same, and none if there are none.
fn shortest(dense: Dense) -> Dense {
    let size =
        if dense.is_empty() { 0 } else { dense.ty.element().byte_size().unwrap_or(0) as usize };
    let bytes = &dense.bytes;
    if bytes.len() > size && bytes[size..] == bytes[..bytes.len() - size] {
        return Dense { bytes: Arc::new(bytes[..size].to_vec()), ..dense };
    }
    dense
}
