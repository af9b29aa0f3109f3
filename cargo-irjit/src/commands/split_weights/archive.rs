//! The safetensors file that `split-weights` writes.

use crate::failure::usage;
use anyhow::{Context, Result};
use irjit_ir::interface::{Element, Scalar};
use irjit_ir::ir::{Dense, Name};
use irjit_runtime::Weights;
use safetensors::{Dtype, SafeTensors, View};
use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::sync::Arc;

/// What the keys of moved constants begin with, before a number.
const PREFIX: &str = "constant.";

#[derive(Default)]
pub struct Archive {
    arrays: BTreeMap<String, Array>,
    /// The header's `__metadata__`, which may give tied weights more keys.
    metadata: BTreeMap<String, String>,
    next_number: usize,
}

#[derive(PartialEq)]
struct Array {
    dtype: Dtype,
    shape: Vec<usize>,
    bytes: Arc<Vec<u8>>,
}

impl Archive {
    pub fn read(path: &Path) -> Result<Self> {
        let context = || format!("cannot read the weights in {}", path.display());
        let bytes = std::fs::read(path).with_context(context)?;
        // The runtime has better words for what is wrong with a file.
        let explain = |error| {
            Weights::open(path)
                .err()
                .map_or(anyhow::Error::new(error).context(context()), Into::into)
        };
        let (_, header) = SafeTensors::read_metadata(&bytes).map_err(explain)?;
        let file = SafeTensors::deserialize(&bytes).map_err(explain)?;
        let arrays = file.iter().map(|(key, it)| {
            let bytes = it.data().to_vec().into();
            (key.to_owned(), Array { dtype: it.dtype(), shape: it.shape().to_vec(), bytes })
        });
        let metadata = header.metadata().clone().into_iter().flatten().collect();
        Ok(Self { arrays: arrays.collect(), metadata, next_number: 0 })
    }

    pub fn len(&self) -> usize {
        self.arrays.len()
    }

    /// As [`Weights::contains`].
    pub fn contains(&self, key: &str) -> bool {
        let has = |key: &str| self.arrays.contains_key(key);
        has(key) || self.metadata.get(key).is_some_and(|kept| has(kept))
    }

    /// Adds a constant under a key that is not `taken`, unless the format lacks its element type.
    pub fn add(&mut self, dense: &Dense, taken: &HashSet<String>) -> Option<Name> {
        let dtype = dtype(&Element::of(dense.ty.element(), false)?)?;
        let shape = dense.ty.static_shape()?.into_iter().map(|it| it as usize).collect();
        let array = Array { dtype, shape, bytes: dense.bytes.clone() };
        loop {
            let key = format!("{PREFIX}{}", self.next_number);
            self.next_number += 1;
            // A second run finds what the first has added.
            let is_free = !self.contains(&key) || self.arrays.get(&key) == Some(&array);
            if is_free && !taken.contains(&key) {
                self.arrays.insert(key.clone(), array);
                return Some(key.into());
            }
        }
    }

    /// Fails if writing over `path` would lose an array, other than a moved constant that none of
    /// `keys` names.
    pub fn check_replaces(&self, path: &Path, keys: &HashSet<String>) -> Result<()> {
        if !path.exists() {
            return Ok(());
        }
        let place = path.display();
        let old = Weights::open(path).with_context(|| format!("will not write over {place}"))?;
        let is_lost = |key: &&str| match key.starts_with(PREFIX) {
            true => keys.contains(*key) && !self.contains(key),
            false => !self.contains(key),
        };
        match old.keys().find(is_lost) {
            None => Ok(()),
            Some(key) => Err(usage(format!(
                "{place} exists, and writing over it would lose `{key}`: keep its arrays with \
                 `--weights {place}`, or choose another `-o`"
            ))),
        }
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let metadata =
            (!self.metadata.is_empty()).then(|| self.metadata.clone().into_iter().collect());
        Ok(safetensors::serialize(&self.arrays, metadata)?)
    }
}

impl View for &Array {
    fn dtype(&self) -> Dtype {
        self.dtype
    }

    fn shape(&self) -> &[usize] {
        &self.shape
    }

    fn data(&self) -> Cow<'_, [u8]> {
        Cow::Borrowed(&self.bytes)
    }

    fn data_len(&self) -> usize {
        self.bytes.len()
    }
}

fn dtype(element: &Element) -> Option<Dtype> {
    let Element::Scalar(scalar) = element else {
        return (*element == Element::Complex(Scalar::F32)).then_some(Dtype::C64);
    };
    Some(match scalar {
        Scalar::Bool => Dtype::BOOL,
        Scalar::I8 => Dtype::I8,
        Scalar::U8 => Dtype::U8,
        Scalar::I16 => Dtype::I16,
        Scalar::U16 => Dtype::U16,
        Scalar::I32 => Dtype::I32,
        Scalar::U32 => Dtype::U32,
        Scalar::I64 | Scalar::Usize => Dtype::I64,
        Scalar::U64 => Dtype::U64,
        Scalar::F16 => Dtype::F16,
        Scalar::BF16 => Dtype::BF16,
        Scalar::F32 => Dtype::F32,
        Scalar::F64 => Dtype::F64,
        _ => return None,
    })
}
