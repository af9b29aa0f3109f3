//! NumPy's `.npy` format. NumPy has no `bf16`, so those values travel as `float32`.

use super::{NumberType, Value, byte_len};
use anyhow::{Context, Result, anyhow, ensure};
use irjit_ir::interface::Scalar;
use npyz::{DType, Endianness, NpyHeader, Order, WriteOptions, WriterBuilder};
use std::io::{BufWriter, Read, Write};

/// NumPy's codes for the types that it shares with MLIR, and whether they are complex.
const CODES: [(&str, Scalar, bool); 15] = [
    ("b1", Scalar::Bool, false),
    ("i1", Scalar::I8, false),
    ("i2", Scalar::I16, false),
    ("i4", Scalar::I32, false),
    ("i8", Scalar::I64, false),
    ("u1", Scalar::U8, false),
    ("u2", Scalar::U16, false),
    ("u4", Scalar::U32, false),
    ("u8", Scalar::U64, false),
    ("i8", Scalar::Usize, false),
    ("f2", Scalar::F16, false),
    ("f4", Scalar::F32, false),
    ("f8", Scalar::F64, false),
    ("c8", Scalar::F32, true),
    ("c16", Scalar::F64, true),
];

pub(super) fn decode(mut file: impl Read) -> Result<Value> {
    let header = read_header(&mut file)?;
    let unknown = || anyhow!("its type, {}, is not one of MLIR's", header.dtype().descr());
    let DType::Plain(code) = header.dtype() else { return Err(unknown()) };
    let &(_, scalar, complex) =
        CODES.iter().find(|row| code.to_string().get(1..) == Some(row.0)).ok_or_else(unknown)?;
    let ty = NumberType { scalar, complex };
    let shape: Vec<usize> = header.shape().iter().map(|&size| size as usize).collect();

    let len = byte_len(ty, &shape).context("its shape is too large")?;
    let mut bytes = Vec::new();
    file.take(len as u64).read_to_end(&mut bytes)?;
    ensure!(bytes.len() == len, "it ends after {} of its {len} bytes of data", bytes.len());
    if code.endianness() == Endianness::Big {
        bytes.chunks_exact_mut(ty.part_size()).for_each(<[u8]>::reverse);
    }
    if scalar == Scalar::Bool {
        bytes.iter_mut().for_each(|byte| *byte = (*byte).min(1));
    }
    let value = Value { ty, shape, bytes };
    if header.order() == Order::Fortran { to_row_major(&value) } else { Ok(value) }
}

/// `npyz` trusts a header's length, nesting and sizes, so those are checked before it sees them.
fn read_header(file: &mut impl Read) -> Result<NpyHeader> {
    const MAX_HEADER_BYTES: u64 = 1 << 16;
    let mut bytes = Vec::new();
    file.take(8).read_to_end(&mut bytes)?;
    ensure!(bytes.len() == 8 && bytes.starts_with(b"\x93NUMPY"), "it is not a .npy file");
    file.take(if bytes[6] == 1 { 2 } else { 4 }).read_to_end(&mut bytes)?;
    let len = bytes[8..].iter().rev().fold(0, |len, &byte| len << 8 | u64::from(byte));
    ensure!(len <= MAX_HEADER_BYTES, "its header is too long");
    let start = bytes.len();
    file.take(len).read_to_end(&mut bytes)?;

    let text = String::from_utf8_lossy(&bytes[start..]);
    ensure!(text.matches(['(', '[', '{']).count() <= 2, "it is not a plain array of numbers");
    let sizes = text.split_once('(').and_then(|(_, rest)| rest.split_once(')'));
    let count =
        sizes.context("its header has no shape")?.0.split(',').try_fold(1, |count, size| {
            let size = if size.trim().is_empty() { 1 } else { size.trim().parse().ok()? };
            u64::checked_mul(count, u64::max(size, 1))
        });
    ensure!(count.is_some(), "its shape is not a list of sizes, or is too large");
    NpyHeader::from_reader(&bytes[..]).context("its header is damaged")
}

fn to_row_major(columns: &Value) -> Result<Value> {
    let mut rows = Value::zeroed(columns.ty, columns.shape.clone())?;
    let size = columns.ty.size();
    for (mut rest, element) in columns.bytes.chunks_exact(size).enumerate() {
        let mut position = 0;
        for extent in &columns.shape {
            position = position * extent + rest % extent;
            rest /= extent;
        }
        rows.bytes[position * size..][..size].copy_from_slice(element);
    }
    Ok(rows)
}

pub(super) fn encode(value: &Value, out: impl Write) -> Result<()> {
    if value.ty.scalar == Scalar::BF16 {
        return encode(&value.convert(stored_as(value.ty))?, out);
    }
    ensure!(byte_len(value.ty, &value.shape).is_some(), "its shape is too large for NumPy");
    let shape: Vec<u64> = value.shape.iter().map(|&size| size as u64).collect();
    let options = WriteOptions::new_header_only().dtype(dtype_of(value.ty)?).shape(&shape);
    let mut out = options.writer(BufWriter::new(out)).write_header_only()?;
    out.write_all(&value.bytes)?;
    Ok(out.flush()?)
}

/// The type that stands for `ty` in a file.
pub(super) fn stored_as(ty: NumberType) -> NumberType {
    if ty.scalar == Scalar::BF16 { NumberType { scalar: Scalar::F32, ..ty } } else { ty }
}

pub(super) fn dtype_of(ty: NumberType) -> Result<DType> {
    let row = CODES.iter().find(|row| (row.1, row.2) == (ty.scalar, ty.complex));
    let code = row.with_context(|| format!("NumPy has no type for {ty}"))?.0;
    let order = if ty.size() == 1 { '|' } else { '<' };
    Ok(DType::Plain(format!("{order}{code}").parse()?))
}
