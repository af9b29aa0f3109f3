//! Weights in the safetensors format: the header's length, the header in JSON, and the elements.
//!
//! Each array is read into memory of its own, so that a model can keep some and not others. The
//! file is not mapped, because whoever wrote to it later would change what calls read.

use super::{Stored, Weight, Weights};
use crate::array::held::Array;
use crate::element::ElementType;
use crate::error::{Error, ErrorKind, Result};
use safetensors::tensor::{Dtype, Metadata, TensorInfo};
use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

/// The format's own limit.
const MAX_HEADER_BYTES: u64 = 100_000_000;

impl Weights {
    /// Reads a safetensors file. The file may change or go afterwards.
    ///
    /// # Errors
    /// [`ErrorKind::Weights`] if it cannot be read or is damaged, and [`ErrorKind::Allocation`] if
    /// the memory is refused.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let input = Input(&format!("the weights in {}", path.display()));
        let file = File::open(path).map_err(|error| input.fail(error))?;
        let facts = file.metadata().map_err(|error| input.fail(error))?;
        // The header is checked against the length, which a pipe or a device does not tell.
        if !facts.is_file() {
            return Err(input.fail("it is not a regular file"));
        }
        input.read(BufReader::new(file), facts.len())
    }

    /// As [`open`](Self::open), for the contents of such a file, which it copies.
    ///
    /// # Errors
    /// As [`open`](Self::open).
    pub fn from_bytes(bytes: impl AsRef<[u8]>) -> Result<Self, Error> {
        let bytes = bytes.as_ref();
        Input("the weights").read(bytes, bytes.len() as u64)
    }
}

/// What messages call the input.
struct Input<'n>(&'n str);

impl Input<'_> {
    fn fail(&self, reason: impl Display) -> Error {
        Error::new(ErrorKind::Weights, format!("cannot read {}: {reason}", self.0))
    }

    fn read(&self, mut reader: impl Read, len: u64) -> Result<Weights> {
        let header = self.header(&mut reader, len)?;
        let mut weights = Weights::new();
        let mut arrays = Vec::from_iter(header.tensors());
        arrays.sort_by_key(|(_, info)| info.data_offsets);
        for (key, info) in arrays {
            let weight = self.array(&mut reader, &key, info)?;
            weights.by_key.insert(key, weight);
        }
        // PyTorch saves tied weights once, and lists each other name with the one that it kept.
        let aliases = header.metadata().iter().flatten();
        let tied = aliases.filter(|(alias, _)| !weights.contains(alias));
        let tied = tied
            .filter_map(|(alias, kept)| Some((alias.clone(), weights.by_key.get(kept)?.clone())));
        let tied: Vec<_> = tied.collect();
        weights.by_key.extend(tied);
        Ok(weights)
    }

    /// Reads the header of `len` bytes in all, and checks that it accounts for just those.
    fn header(&self, reader: &mut impl Read, len: u64) -> Result<Metadata> {
        let mut start = [0; 8];
        let Some(rest) = len.checked_sub(start.len() as u64) else {
            return Err(self.fail(format!("{len} bytes are too few for a safetensors file")));
        };
        reader.read_exact(&mut start).map_err(|error| self.fail(error))?;
        let header_len = u64::from_le_bytes(start);
        if header_len > rest.min(MAX_HEADER_BYTES) {
            return Err(self.fail(match &start {
                b"version " => "this is a Git LFS pointer, not the file itself".to_owned(),
                [b'P', b'K', 3, 4, ..] => {
                    "this is a zip archive, as `torch.save` writes, not safetensors".to_owned()
                }
                _ => format!(
                    "it is not safetensors, or is cut short: its header claims {header_len} of \
                     its {len} bytes"
                ),
            }));
        }
        let mut text = vec![0; header_len as usize];
        reader.read_exact(&mut text).map_err(|error| self.fail(error))?;
        let header: Metadata = serde_json::from_slice(&text)
            .map_err(|error| self.fail(format!("its header is damaged: {error}")))?;
        let (claimed, found) = (header.data_len() as u64, rest - header_len);
        if claimed != found {
            let fault = if claimed > found { "cut short" } else { "too long" };
            return Err(self.fail(format!(
                "it is {fault}: its header describes {claimed} bytes of arrays, but {found} follow"
            )));
        }
        Ok(header)
    }

    /// Reads the next array. The inner error is for whoever needs an array that no kernel can take.
    fn array(
        &self,
        reader: &mut impl Read,
        key: &str,
        info: &TensorInfo,
    ) -> Result<Result<Weight>> {
        let len = info.data_offsets.1 - info.data_offsets.0;
        let could_be_viewed = crate::array::shape::checked_len(&info.shape).is_ok();
        let Some(stored) = stored(info.dtype).filter(|_| could_be_viewed) else {
            let skipped = io::copy(&mut reader.take(len as u64), &mut io::sink());
            skipped.map_err(|error| self.fail(error))?;
            let TensorInfo { dtype, shape, .. } = info;
            let message = format!(
                "the weight `{key}` is {dtype} of shape {shape:?}, which no argument takes"
            );
            return Ok(Err(Error::new(ErrorKind::Signature, message)));
        };
        let array = Array::new(Array::fresh_identity(), &info.shape, len, |bytes| {
            reader.read_exact(bytes).map_err(|error| self.fail(error))?;
            match info.dtype == Dtype::BOOL && bytes.iter().any(|&byte| byte > 1) {
                true => Err(self.fail(format!("`{key}` has a boolean that is neither 0 nor 1"))),
                false => Ok(()),
            }
        })?;
        Ok(Ok(Weight { stored, array: array.into() }))
    }
}

fn stored(dtype: Dtype) -> Option<Stored> {
    Some(Stored::Element(match dtype {
        Dtype::F8_E4M3 => return Some(Stored::Float8E4M3),
        Dtype::F8_E5M2 => return Some(Stored::Float8E5M2),
        Dtype::BOOL => ElementType::Bool,
        Dtype::I8 => ElementType::I8,
        Dtype::U8 => ElementType::U8,
        Dtype::I16 => ElementType::I16,
        Dtype::U16 => ElementType::U16,
        Dtype::I32 => ElementType::I32,
        Dtype::U32 => ElementType::U32,
        Dtype::I64 => ElementType::I64,
        Dtype::U64 => ElementType::U64,
        Dtype::F16 => ElementType::F16,
        Dtype::BF16 => ElementType::BF16,
        Dtype::F32 => ElementType::F32,
        Dtype::F64 => ElementType::F64,
        Dtype::C64 => ElementType::Complex(ElementType::F32.into()),
        _ => return None,
    }))
}
