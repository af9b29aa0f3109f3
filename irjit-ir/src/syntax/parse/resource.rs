//! The `{-# … #-}` section of a file, which holds the blobs of `dense_resource`.

use super::Parser;
use super::dense::{check_length, decode_hex, widened};
use crate::diagnostic::Diagnostic;
use crate::ir::{Name, Type};
use crate::source::Span;
use crate::syntax::Parsed;
use rustc_hash::FxHashMap;
use std::sync::Arc;

pub(super) type Resources = FxHashMap<Name, Blob>;

pub(super) struct Blob {
    /// Its string, without the quotes.
    text: Span,
    /// Its data, once something has used it.
    bytes: Option<Arc<Vec<u8>>>,
}

impl Parser<'_> {
    /// The elements of the blob whose name comes next.
    pub(super) fn resource(&mut self, ty: &Type) -> Parsed<Arc<Vec<u8>>> {
        let span = self.here();
        let name = self.word_or_string()?;
        if self.resources.is_none() {
            self.resources = Some(self.find_resources());
        }
        let Some(blob) = self.resources.as_mut().and_then(|all| all.get_mut(&name)) else {
            let message = format!("the resource `{name}`, whose data is not in this file");
            return Err(Diagnostic::unsupported(span, message)
                .with_help("export the model again without eliding its constants"));
        };
        if blob.bytes.is_none() {
            // The first four bytes give an alignment.
            let digits = self.text[blob.text.range()].strip_prefix("0x").and_then(|it| it.get(8..));
            blob.bytes = digits.and_then(decode_hex).map(Arc::new);
        }
        let bytes = blob.bytes.clone().ok_or_else(|| {
            let message = "a blob is `0x`, four bytes of alignment and its data, all in hex";
            Diagnostic::invalid(Span { end: blob.text.start, ..blob.text }, message)
        })?;
        check_length(&bytes, ty, false, span)?;
        Ok(widened(&bytes, ty.element()).map_or(bytes, Arc::new))
    }

    /// Looks through the whole file. Errors are left for when the parser gets there.
    fn find_resources(&mut self) -> Resources {
        let before = self.checkpoint();
        let mut resources = Resources::default();
        self.rewind(0);
        while !self.at_end() {
            self.advance(self.run(self.next, |byte| !matches!(byte, b'{' | b'"' | b'/' | 0)));
            if self.at("{-#") {
                resources.extend(self.metadata().unwrap_or_default());
            } else if !self.at_end() {
                self.skip_token();
            }
        }
        self.restore(before);
        resources
    }

    /// `{-# dialect_resources: { builtin: { name: "0x…" } } #-}`
    pub(super) fn metadata(&mut self) -> Parsed<Resources> {
        let mut resources = Resources::default();
        self.list("{-#", "#-}", |p| {
            let section = p.eat_one_of(&["dialect_resources", "external_resources"]);
            let section = section.ok_or_else(|| p.expected("`dialect_resources`"))?;
            p.expect(":")?;
            p.list("{", "}", |p| {
                let owner = p.word_or_string()?;
                p.expect(":")?;
                let entries = p.list("{", "}", Self::resource_entry)?;
                if (section, owner.as_str()) == ("dialect_resources", "builtin") {
                    resources.extend(entries);
                }
                Ok(())
            })
        })?;
        Ok(resources)
    }

    fn resource_entry(&mut self) -> Parsed<(Name, Blob)> {
        let name = self.word_or_string()?;
        self.expect(":")?;
        let start = self.mark() + 1;
        let is_flag = self.eat_one_of(&["true", "false"]).is_some();
        let len = if is_flag { 0 } else { self.raw_string()?.len() };
        Ok((name, Blob { text: Span::new(start..start + len), bytes: None }))
    }
}
