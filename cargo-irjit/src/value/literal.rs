//! Values spelled out on the command line: `3`, `2x2xf32=1,2,3,4`, `8xf32=0`, `8xf32=random`.

use super::{NumberType, Value};
use crate::output::count;
use anyhow::{Result, anyhow, bail, ensure};
use irjit_abi::MAX_RANK;

/// Reads a value. One without a type is a scalar of the type `wanted`.
pub fn parse(text: &str, wanted: NumberType, seed: u64) -> Result<Value> {
    let ((shape, ty), contents) = match text.split_once('=') {
        Some((head, contents)) => (parse_type(head.trim())?, contents),
        None if parse_type(text).is_ok() => bail!("`{text}` needs contents, as in `{text}=0`"),
        None if text.contains(".npy") || text.contains(".npz") => {
            bail!("`{text}` is not a number: to read a file, write `@{text}`")
        }
        None => match numbers(text).count() / (1 + usize::from(wanted.complex)) {
            len @ 2.. => {
                bail!("an array needs its shape and type, as in `{len}x{wanted}={text}`")
            }
            _ => ((Vec::new(), wanted), text),
        },
    };
    let mut value = Value::zeroed(ty, shape)?;
    if contents.trim() == "random" {
        let mut random = fastrand::Rng::with_seed(seed);
        let size = ty.part_size();
        for part in value.bytes.chunks_exact_mut(size) {
            part.copy_from_slice(&ty.random(&mut random).to_le_bytes()[..size]);
        }
    } else {
        fill(&mut value, contents)?;
    }
    Ok(value)
}

fn parse_type(head: &str) -> Result<(Vec<usize>, NumberType)> {
    let (mut shape, mut rest) = (Vec::new(), head);
    while let Some((size, after)) = rest.split_once('x')
        && rest.starts_with(|it: char| it.is_ascii_digit())
    {
        shape.push(size.parse().map_err(|_| anyhow!("`{size}` is not a size"))?);
        rest = after;
    }
    // A memref of vectors has the dimensions of both.
    ensure!(shape.len() <= 2 * MAX_RANK, "`{head}` has too many dimensions");
    let unknown = || anyhow!("`{head}` is not a shape and type, such as `2x3xf32`");
    Ok((shape, NumberType::named(rest).ok_or_else(unknown)?))
}

/// The items of a list. Brackets only separate them.
fn numbers(list: &str) -> impl Iterator<Item = &str> {
    list.split(|it: char| it.is_whitespace() || ",[]()".contains(it)).filter(|it| !it.is_empty())
}

/// Sets the elements from a list of them all, or of one for all.
pub fn fill(value: &mut Value, list: &str) -> Result<()> {
    let ty = value.ty;
    let mut bytes = Vec::new();
    for number in numbers(list) {
        bytes.extend_from_slice(&ty.parse(number)?.to_le_bytes()[..ty.part_size()]);
    }
    if bytes.len() == ty.part_size() {
        // A lone real number has no imaginary part.
        bytes.resize(ty.size(), 0);
    }
    if bytes.len() == value.bytes.len() {
        value.bytes = bytes;
    } else if bytes.len() == ty.size() {
        value.bytes.chunks_exact_mut(ty.size()).for_each(|it| it.copy_from_slice(&bytes));
    } else {
        let (needed, given) = (value.bytes.len() / ty.part_size(), bytes.len() / ty.part_size());
        bail!("{} holds {}, not {given}", value.describe(), count(needed, "number"));
    }
    Ok(())
}
