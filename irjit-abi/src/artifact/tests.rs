use super::lowered::{FileName, KernelId};
use super::preparation::{Constant, Preparation, Source, Step};
use super::*;
use crate::platform::Platform;
use crate::trap::{Position, TrapKind};

fn sample() -> Artifact {
    Artifact {
        arch: Arch::Aarch64,
        os: Some(Os::Macos),
        features: vec!["dotprod".into(), "lse".into()],
        objects: vec![b"\x7fELF and so on".to_vec(), b"\x7fELF again".to_vec()],
        traps: vec![Trap {
            kind: TrapKind::Arithmetic,
            position: Position { line: 3, column: 9 },
            fragments: vec!["division of ".into(), " by zero".into()],
        }],
        globals: vec![Global {
            name: "table".into(),
            mutable: true,
            size: 64,
            alignment: 16,
            pattern: vec![1, 2].into(),
        }],
        preparation: Preparation {
            constants: vec![Constant {
                digest: Digest([3; 32]),
                shape: vec![3],
                bytes: vec![4, 5, 6].into(),
            }],
            steps: vec![Step {
                function: 0,
                digest: Digest([5; 32]),
                inputs: vec![Source::Weight(1), Source::Constant(0)],
                ranks: vec![2, 0],
            }],
            held: vec![Source::Result(1), Source::Weight(0)],
        },
    }
}

fn encoded(artifact: &Artifact, key: Digest, cpu: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    artifact.encode(key, cpu, &mut bytes).unwrap();
    bytes
}

fn sample_bytes() -> Vec<u8> {
    encoded(&sample(), Digest([7; 32]), "generic")
}

#[test]
fn an_artifact_reads_back() {
    let (header, artifact) = Artifact::decode(&sample_bytes()).unwrap();
    assert_eq!(artifact, sample());
    assert_eq!((header.key, header.cpu.as_str()), (Digest([7; 32]), "generic"));
    assert_eq!(Header::peek(&sample_bytes()), Ok(header));
}

#[test]
fn every_cut_and_every_flipped_bit_is_noticed() {
    let bytes = sample_bytes();
    for at in 0..bytes.len() {
        assert!(Artifact::decode(&bytes[..at]).is_err(), "cut at {at}");
        for bit in 0..8 {
            let mut flipped = bytes.clone();
            flipped[at] ^= 1 << bit;
            assert!(Artifact::decode(&flipped).is_err(), "bit {bit} of byte {at}");
        }
    }
}

#[test]
fn errors_tell_other_files_from_later_versions() {
    let mut later = sample_bytes();
    later[8] = 3;
    assert_eq!(Artifact::decode(&later), Err(DecodeError::Version(3)));
    assert_eq!(Artifact::decode(b"\x7fELF"), Err(DecodeError::Foreign));
}

#[test]
fn a_blob_is_named_and_not_written() {
    static BLOB: [u8; 3] = [4, 5, 6];
    let mut bytes = Vec::new();
    let number = |data: &[u8]| (data == BLOB).then_some(9);
    sample().encode_naming(Digest([7; 32]), "generic", &number, &mut bytes).unwrap();
    assert!(!bytes.windows(3).any(|it| it == BLOB));
    let blob = |number| (number == 9).then_some(&BLOB[..]);
    assert_eq!(Artifact::decode_finding(&bytes, &blob).unwrap().1, sample());
    assert_eq!(Artifact::decode(&bytes), Err(DecodeError::Damaged));
}

/// The checksum is made right again after each mutation, so that the reader behind it is reached.
#[test]
fn mutated_contents_are_refused_or_read_exactly() {
    let number = |name, default| std::env::var(name).map_or(default, |it| it.parse().unwrap());
    let rounds = number("IRJIT_FUZZ_ROUNDS", 5000);
    let mut random = fastrand::Rng::with_seed(number("IRJIT_FUZZ_SEED", 1));
    let mut accepted = 0;
    for _ in 0..rounds {
        let mut bytes = sample_bytes();
        bytes.truncate(bytes.len() - 32);
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..bytes.len());
            match random.u8(..4) {
                0 => bytes[at] = random.u8(..),
                1 => bytes[at..].iter_mut().take(8).for_each(|byte| *byte = 0xff),
                2 => bytes.insert(at, random.u8(..)),
                _ => drop(bytes.remove(at)),
            }
        }
        bytes.extend(*blake3::hash(&bytes).as_bytes());
        if let Ok((header, artifact)) = Artifact::decode(&bytes)
            && header.version == FORMAT_VERSION
        {
            assert_eq!(encoded(&artifact, header.key, &header.cpu), bytes);
            accepted += 1;
        }
    }
    assert!(0 < accepted && accepted < rounds);
}

#[test]
fn every_part_of_a_key_counts() {
    let features = ["avx".to_owned()];
    let key = Key {
        module: Digest([0; 32]),
        symbol: "ab",
        arch: Arch::X86_64,
        cpu: "x86-64",
        features: &[],
        options: "",
        compiler: "",
    };
    let keys = [
        key,
        Key { module: Digest([1; 32]), ..key },
        Key { symbol: "a", ..key },
        Key { arch: Arch::Aarch64, ..key },
        Key { cpu: "znver3", ..key },
        Key { features: &features, ..key },
        Key { options: "1", ..key },
        Key { compiler: "1", ..key },
    ];
    let digests: std::collections::HashSet<_> = keys.iter().map(Key::digest).collect();
    assert_eq!(digests.len(), keys.len());
}

#[test]
fn file_names_are_plain_and_recognised() {
    let stem = KernelId { module: Digest([0; 32]), symbol: "../a.b é" }.stem();
    for platform in Platform::ALL {
        let name = FileName { stem: stem.clone(), platform, cpu: "x86-64-v3".into() };
        assert!(name.to_string().starts_with("___a_b__-"));
        assert_eq!(FileName::parse(&name.to_string()), Some(name));
    }
    for other in ["README.md", "notes.irjit", "a-12.x86_64.x86-64.irjit"] {
        assert_eq!(FileName::parse(other), None);
    }
}
