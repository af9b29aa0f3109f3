//! Values in files: `x.npy`, `x.npz` and `x.npz:name`.

use super::{NumberType, Value, npy, npz};
use anyhow::{Context, Result, bail, ensure};
use irjit_ir::interface::Scalar;
use std::fs::File;
use std::path::{Path, PathBuf};

/// Splits `x.npz:name` in two. Any other place is a path alone.
fn split(place: &str) -> (&Path, Option<&str>) {
    match place.to_ascii_lowercase().rfind(".npz:").map(|at| place.split_at(at + ".npz".len())) {
        Some((path, name)) => (Path::new(path), Some(&name[1..])),
        None => (Path::new(place), None),
    }
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension))
}

/// Reads the array at `place`, for an argument or a result of the type `wanted`.
pub(super) fn read(place: &str, wanted: NumberType) -> Result<Value> {
    let (path, name) = split(place);
    let read = || match has_extension(path, "npz") {
        true => npz::read(path, name),
        false => npy::decode(File::open(path)?),
    };
    let value = read().with_context(|| format!("cannot read {}", path.display()))?;
    if !is_converted(value.ty, wanted) {
        return Ok(value);
    }
    value.convert(wanted).with_context(|| format!("cannot take {place} as {wanted}"))
}

/// NumPy's default types say no more about the wanted one than a literal's digits do. Any other
/// type was chosen, so one that differs is a mistake to report.
fn is_converted(found: NumberType, wanted: NumberType) -> bool {
    let is_default = matches!(found.scalar, Scalar::F64 | Scalar::I64);
    let has_room = wanted.complex || !found.complex;
    !found.has_the_bits_of(wanted) && ((is_default && has_room) || found == npy::stored_as(wanted))
}

/// The files that values will be saved in.
#[derive(Default)]
pub struct Destinations(Vec<Destination>);

struct Destination {
    path: PathBuf,
    /// The array's name, if the file is an archive.
    member: Option<String>,
    /// Whether the user gave that name.
    is_named: bool,
}

impl Destinations {
    /// Says where the next value goes. It fails if one of type `ty` cannot be saved there.
    pub fn add(&mut self, place: &str, ty: NumberType) -> Result<()> {
        npy::dtype_of(npy::stored_as(ty))?;
        let (path, name) = split(place);
        ensure!(name != Some(""), "{place} lacks a name after the colon");
        let same_file = || self.0.iter().filter(|it| it.path == path);
        let member = if has_extension(path, "npz") {
            // As `numpy.savez` calls them.
            let positional = || format!("arr_{}", same_file().filter(|it| !it.is_named).count());
            Some(name.map_or_else(positional, str::to_owned))
        } else if has_extension(path, "npy") || path.extension().is_none() {
            None
        } else {
            bail!("{place} is neither a .npy nor a .npz file")
        };
        let is_device = path.exists() && !path.is_file();
        ensure!(
            is_device || same_file().all(|it| it.member != member),
            "{place} is taken by an earlier `--output`"
        );
        self.0.push(Destination { path: path.to_owned(), member, is_named: name.is_some() });
        Ok(())
    }

    /// Saves each value where it was said to go.
    pub fn save<'v>(&self, values: impl IntoIterator<Item = &'v Value>) -> Result<()> {
        let mut pending: Vec<_> = self.0.iter().zip(values).collect();
        while let Some(&(Destination { path, member, .. }, value)) = pending.first() {
            let written = if member.is_some() {
                let own: Vec<_> = pending.extract_if(.., |(it, _)| it.path == *path).collect();
                let arrays =
                    own.iter().filter_map(|&(it, value)| Some((it.member.as_deref()?, value)));
                npz::write(path, &Vec::from_iter(arrays), own.iter().any(|(it, _)| it.is_named))
            } else {
                pending.remove(0);
                File::create(path).map_err(Into::into).and_then(|file| npy::encode(value, file))
            };
            written.with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(())
    }
}
