//! An artifact as bytes: a header, the body, and a checksum of both.

use super::preparation::{Constant, Preparation, Source, Step};
use super::{Arch, Artifact, Data, Digest, Global};
use crate::platform::Os;
use crate::trap::{Position, Trap, TrapKind};
use std::fmt;
use std::io::{self, Write};

const MAGIC: &[u8; 8] = b"\x7fIRJIT\r\n";

/// In place of the length of some data: the number of a blob follows.
const BLOB: u64 = u64::MAX;

/// The version that is written. Every version up to this one is read.
pub const FORMAT_VERSION: u32 = 2;

/// What an artifact is, and where it can run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Header {
    /// The version of the format.
    pub version: u32,
    /// The hash of its [`Key`](super::Key).
    pub key: Digest,
    /// As in [`Artifact`].
    pub arch: Arch,
    /// As in [`Artifact`].
    pub os: Option<Os>,
    /// The CPU that it is tuned for.
    pub cpu: String,
    /// As in [`Artifact`].
    pub features: Vec<String>,
}

/// Why bytes are not an artifact that this release can load.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecodeError {
    /// They are some other kind of file.
    Foreign,
    /// They have this version of the format, which is unknown here.
    Version(u32),
    /// They were cut short or changed.
    Damaged,
}

impl fmt::Display for DecodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Foreign => f.write_str("it is not an irjit artifact"),
            Self::Version(version) => write!(f, "its format, {version}, needs a newer irjit"),
            Self::Damaged => f.write_str("it is damaged"),
        }
    }
}

impl std::error::Error for DecodeError {}

type Decoded<T> = Result<T, DecodeError>;

impl Header {
    /// Reads the header alone. Only [`Artifact::decode`] tests the checksum.
    pub fn peek(bytes: &[u8]) -> Decoded<Self> {
        Reader::new(bytes).header()
    }
}

impl Artifact {
    /// Writes the artifact in small pieces, so `out` should have a buffer.
    pub fn encode(&self, key: Digest, cpu: &str, out: &mut dyn Write) -> io::Result<()> {
        self.encode_naming(key, cpu, &|_| None, out)
    }

    /// As [`Self::encode`], with a number in place of the data that `blob_number` knows.
    pub fn encode_naming(
        &self,
        key: Digest,
        cpu: &str,
        blob_number: &dyn Fn(&[u8]) -> Option<usize>,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let mut writer = Writer { out, checksum: blake3::Hasher::new(), blob_number };
        writer.raw(MAGIC)?;
        writer.raw(&FORMAT_VERSION.to_le_bytes())?;
        writer.raw(&key.0)?;
        writer.bytes(self.arch.name())?;
        writer.bytes(self.os.map_or("", Os::name))?;
        writer.bytes(cpu)?;
        writer.list(&self.features, |writer, feature| writer.bytes(feature))?;
        writer.list(&self.objects, |writer, object| writer.bytes(object))?;
        writer.list(&self.traps, Writer::trap)?;
        writer.list(&self.globals, Writer::global)?;
        writer.preparation(&self.preparation)?;
        writer.out.write_all(writer.checksum.finalize().as_bytes())
    }

    /// Reads an artifact, if it is whole.
    pub fn decode(bytes: &[u8]) -> Decoded<(Header, Self)> {
        Self::decode_finding(bytes, &|_| None)
    }

    /// As [`Self::decode`], for an artifact that may name its module's blobs.
    pub fn decode_finding(bytes: &[u8], blob: &FindBlob<'_>) -> Decoded<(Header, Self)> {
        let version = Reader::new(bytes).preamble()?;
        let (contents, checksum) = bytes.split_last_chunk::<32>().ok_or(DecodeError::Damaged)?;
        require(blake3::hash(contents) == *checksum)?;
        let mut reader = Reader { rest: contents, blob };
        let header = reader.header()?;
        let object = |reader: &mut Reader<'_>| Ok(reader.bytes()?.to_vec());
        let artifact = Self {
            arch: header.arch,
            os: header.os,
            features: header.features.clone(),
            objects: if version < 2 { vec![object(&mut reader)?] } else { reader.list(object)? },
            traps: reader.list(Reader::trap)?,
            globals: reader.list(Reader::global)?,
            preparation: if version < 2 { Preparation::default() } else { reader.preparation()? },
        };
        require(reader.rest.is_empty())?;
        Ok((header, artifact))
    }
}

fn require(holds: bool) -> Decoded<()> {
    if holds { Ok(()) } else { Err(DecodeError::Damaged) }
}

struct Writer<'w> {
    out: &'w mut dyn Write,
    checksum: blake3::Hasher,
    blob_number: &'w dyn Fn(&[u8]) -> Option<usize>,
}

impl Writer<'_> {
    fn raw(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.checksum.update(bytes);
        self.out.write_all(bytes)
    }

    fn number(&mut self, number: u64) -> io::Result<()> {
        self.raw(&number.to_le_bytes())
    }

    fn bytes(&mut self, bytes: impl AsRef<[u8]>) -> io::Result<()> {
        self.number(bytes.as_ref().len() as u64)?;
        self.raw(bytes.as_ref())
    }

    fn list<T>(
        &mut self,
        items: &[T],
        write: fn(&mut Self, &T) -> io::Result<()>,
    ) -> io::Result<()> {
        self.number(items.len() as u64)?;
        items.iter().try_for_each(|item| write(self, item))
    }

    fn trap(&mut self, trap: &Trap) -> io::Result<()> {
        self.raw(&[trap.kind as u8])?;
        self.raw(&trap.position.line.to_le_bytes())?;
        self.raw(&trap.position.column.to_le_bytes())?;
        self.list(&trap.fragments, |writer, fragment| writer.bytes(fragment))
    }

    fn global(&mut self, global: &Global) -> io::Result<()> {
        self.bytes(&global.name)?;
        self.raw(&[global.mutable.into()])?;
        self.number(global.size)?;
        self.number(global.alignment)?;
        self.data(&global.pattern)
    }

    fn data(&mut self, data: &[u8]) -> io::Result<()> {
        match (self.blob_number)(data) {
            None => self.bytes(data),
            Some(number) => self.number(BLOB).and_then(|()| self.number(number as u64)),
        }
    }

    fn sizes(&mut self, sizes: &[usize]) -> io::Result<()> {
        self.list(sizes, |writer, &size| writer.number(size as u64))
    }

    fn preparation(&mut self, preparation: &Preparation) -> io::Result<()> {
        self.list(&preparation.constants, |writer, constant| {
            writer.raw(&constant.digest.0)?;
            writer.sizes(&constant.shape)?;
            writer.data(&constant.bytes)
        })?;
        self.list(&preparation.steps, |writer, step| {
            writer.number(step.function as u64)?;
            writer.raw(&step.digest.0)?;
            writer.list(&step.inputs, Self::source)?;
            writer.sizes(&step.ranks)
        })?;
        self.list(&preparation.held, Self::source)
    }

    fn source(&mut self, source: &Source) -> io::Result<()> {
        let (kind, number) = match *source {
            Source::Weight(number) => (0, number),
            Source::Constant(number) => (1, number),
            Source::Result(number) => (2, number),
        };
        self.raw(&[kind])?;
        self.number(number as u64)
    }
}

/// Gives the blob of a module that has this number.
type FindBlob<'f> = dyn Fn(usize) -> Option<&'static [u8]> + 'f;

struct Reader<'r> {
    /// The bytes that are left.
    rest: &'r [u8],
    blob: &'r FindBlob<'r>,
}

impl<'r> Reader<'r> {
    fn new(bytes: &'r [u8]) -> Self {
        Self { rest: bytes, blob: &|_| None }
    }

    fn raw<const N: usize>(&mut self) -> Decoded<[u8; N]> {
        let (first, rest) = self.rest.split_first_chunk().ok_or(DecodeError::Damaged)?;
        self.rest = rest;
        Ok(*first)
    }

    fn number(&mut self) -> Decoded<u64> {
        self.raw().map(u64::from_le_bytes)
    }

    fn size(&mut self) -> Decoded<usize> {
        usize::try_from(self.number()?).map_err(|_| DecodeError::Damaged)
    }

    fn bytes(&mut self) -> Decoded<&'r [u8]> {
        let len = self.size()?;
        self.rest.split_off(..len).ok_or(DecodeError::Damaged)
    }

    fn data(&mut self) -> Decoded<Data> {
        let Some(rest) = self.rest.strip_prefix(&BLOB.to_le_bytes()) else {
            return Ok(self.bytes()?.to_vec().into());
        };
        self.rest = rest;
        (self.blob)(self.size()?).map(Data::Blob).ok_or(DecodeError::Damaged)
    }

    fn text(&mut self) -> Decoded<String> {
        String::from_utf8(self.bytes()?.to_vec()).map_err(|_| DecodeError::Damaged)
    }

    /// The list grows as items are read, so a false count reserves no memory.
    fn list<T>(&mut self, read: fn(&mut Self) -> Decoded<T>) -> Decoded<Vec<T>> {
        (0..self.number()?).map(|_| read(self)).collect()
    }

    fn preamble(&mut self) -> Decoded<u32> {
        if self.raw() != Ok(*MAGIC) {
            return Err(DecodeError::Foreign);
        }
        match u32::from_le_bytes(self.raw()?) {
            version @ 1..=FORMAT_VERSION => Ok(version),
            version => Err(DecodeError::Version(version)),
        }
    }

    fn header(&mut self) -> Decoded<Header> {
        let version = self.preamble()?;
        Ok(Header {
            version,
            key: Digest(self.raw()?),
            arch: Arch::named(&self.text()?).ok_or(DecodeError::Damaged)?,
            // Code of version 1 uses the red zone and x18, which only Linux leaves alone.
            os: if version == 1 { Some(Os::Linux) } else { self.os()? },
            cpu: self.text()?,
            features: self.list(Self::text)?,
        })
    }

    fn os(&mut self) -> Decoded<Option<Os>> {
        match self.text()?.as_str() {
            "" => Ok(None),
            name => Os::named(name).map(Some).ok_or(DecodeError::Damaged),
        }
    }

    fn trap(&mut self) -> Decoded<Trap> {
        let [code] = self.raw()?;
        Ok(Trap {
            kind: *TrapKind::ALL.get(usize::from(code)).ok_or(DecodeError::Damaged)?,
            position: Position {
                line: u32::from_le_bytes(self.raw()?),
                column: u32::from_le_bytes(self.raw()?),
            },
            fragments: self.list(Self::text)?,
        })
    }

    fn preparation(&mut self) -> Decoded<Preparation> {
        let constants = self.list(|reader| {
            let (digest, shape) = (Digest(reader.raw()?), reader.list(Self::size)?);
            Ok(Constant { digest, shape, bytes: reader.data()? })
        })?;
        let steps = self.list(|reader| {
            let (function, digest) = (reader.size()?, Digest(reader.raw()?));
            let (inputs, ranks) = (reader.list(Self::source)?, reader.list(Self::size)?);
            Ok(Step { function, digest, inputs, ranks })
        })?;
        let preparation = Preparation { constants, steps, held: self.list(Self::source)? };
        require(preparation.is_well_formed()).map(|()| preparation)
    }

    fn source(&mut self) -> Decoded<Source> {
        match (self.raw()?, self.size()?) {
            ([0], number) => Ok(Source::Weight(number)),
            ([1], number) => Ok(Source::Constant(number)),
            ([2], number) => Ok(Source::Result(number)),
            _ => Err(DecodeError::Damaged),
        }
    }

    fn global(&mut self) -> Decoded<Global> {
        let (name, [mutable]) = (self.text()?, self.raw()?);
        let (size, alignment, pattern) = (self.number()?, self.number()?, self.data()?);
        require(mutable <= 1 && alignment.is_power_of_two())?;
        Ok(Global { name, mutable: mutable == 1, size, alignment, pattern })
    }
}
