//! NumPy's `.npz` files: zip archives with a `.npy` file for each array.

use super::{Value, npy};
use anyhow::{Context, Result, bail};
use std::fs::{self, File};
use std::io::{self, BufReader};
use std::path::Path;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

type Archive = ZipArchive<BufReader<File>>;

fn open(path: &Path) -> Result<Archive> {
    ZipArchive::new(BufReader::new(File::open(path)?)).context("it is not a whole .npz file")
}

fn array_names(archive: &Archive) -> Result<Vec<String>> {
    let name = |member: &str| member.strip_suffix(".npy").unwrap_or(member).to_owned();
    archive.file_names().map(|member| Ok(name(&member?))).collect()
}

/// Reads the array called `name`, or else the only one.
pub(super) fn read(path: &Path, name: Option<&str>) -> Result<Value> {
    let mut archive = open(path)?;
    let names = array_names(&archive)?;
    let at = match (name, &names[..]) {
        (_, []) => bail!("it holds no array"),
        (None, [_]) => 0,
        (None, [first, ..]) => {
            let (names, path) = (names.join(", "), path.display());
            bail!("it holds the arrays {names}: name one, as in `@{path}:{first}`")
        }
        (Some(name), _) => (names.iter().position(|it| it == name))
            .with_context(|| format!("it has no array `{name}`: it has {}", names.join(", ")))?,
    };
    let mut member = archive.by_index(at)?;
    let value = npy::decode(&mut member)?;
    // The checksum is tested at the member's end.
    io::copy(&mut member, &mut io::sink())?;
    Ok(value)
}

/// Writes `arrays`. With `keeps_others`, the file's arrays of other names stay.
pub(super) fn write(path: &Path, arrays: &[(&str, &Value)], keeps_others: bool) -> Result<()> {
    let old = (keeps_others && path.exists()).then(|| open(path)).transpose()?;
    // The old file must be whole until the new one is.
    let partial = path.with_added_extension(format!("{}.partial", std::process::id()));
    let written = write_new(&partial, old, arrays).and_then(|()| Ok(fs::rename(&partial, path)?));
    written.inspect_err(|_| _ = fs::remove_file(&partial))
}

fn write_new(path: &Path, old: Option<Archive>, arrays: &[(&str, &Value)]) -> Result<()> {
    let mut archive = ZipWriter::new(File::create(path)?);
    if let Some(mut old) = old {
        for (at, kept) in array_names(&old)?.iter().enumerate() {
            if arrays.iter().all(|(name, _)| name != kept) {
                archive.raw_copy_file(old.by_index_raw(at)?)?;
            }
        }
    }
    let options =
        SimpleFileOptions::default().compression_method(CompressionMethod::Stored).large_file(true);
    for (name, value) in arrays {
        archive.start_file(format!("{name}.npy"), options)?;
        npy::encode(value, &mut archive)?;
    }
    archive.finish()?;
    Ok(())
}
