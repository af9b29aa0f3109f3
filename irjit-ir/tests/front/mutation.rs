//! Damages the IR tests at random. Whatever comes of it is refused or accepted without a panic, and
//! what is accepted reads back from its printed form.
//!
//! `IRJIT_FUZZ_ROUNDS` sets the number of texts, `IRJIT_FUZZ_SEED` the first seed, and
//! `IRJIT_FUZZ_FOLDER` another folder of `.mlir` files to start from.

use super::{in_repository, load_text};
use irjit_ir::{Source, syntax};
use std::path::{Path, PathBuf};

const ODD_TOKENS: &[&str] = &[
    "0",
    "1",
    "-1",
    "2",
    "17",
    "9223372036854775807",
    "-9223372036854775808",
    "4294967296",
    "1.5",
    "?",
    "*",
    "i1",
    "i0",
    "i129",
    "ui8",
    "index",
    "f16",
    "none",
    "memref<*xf32>",
    "tensor<*xf32>",
    "memref<f32>",
    "tensor<f32>",
    "vector<f32>",
    "vector<2x2xi1>",
    "tensor<0xf32>",
    "complex<f32>",
    "() -> ()",
    "!llvm.ptr",
    "[]",
    "{}",
    "()",
    "\"\"",
    "unit",
    "array<i64>",
    "affine_map<() -> ()>",
    "é",
    "\"",
    "\n",
];

/// SplitMix64.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % bound as u64) as usize
    }

    fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }
}

fn mlir_files(folder: &Path, files: &mut Vec<PathBuf>) {
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            mlir_files(&path, files);
        } else if path.extension().is_some_and(|it| it == "mlir") {
            files.push(path);
        }
    }
}

/// Each short case without its comments, and each that is valid also in the generic form.
fn samples(folder: &Path) -> Vec<String> {
    let (mut files, mut samples) = (Vec::new(), Vec::new());
    mlir_files(folder, &mut files);
    files.sort();
    for file in files {
        let source = Source::from_bytes("sample", std::fs::read(file).unwrap()).unwrap();
        for part in source.split().iter().filter(|part| part.text().len() < 20_000) {
            let code = part.text().lines().filter_map(|line| line.split("//").next());
            samples.push(Vec::from_iter(code.filter(|line| !line.trim().is_empty())).join("\n"));
            samples.extend(irjit_ir::load(part).map(|it| syntax::print_generic(&it.module)));
        }
    }
    samples.retain(|sample| (1..6000).contains(&sample.len()));
    samples
}

/// Numbers, names and single marks. The `x`s of a shape stand alone.
fn tokens(text: &str) -> Vec<&str> {
    let (mut tokens, mut rest) = (Vec::new(), text);
    while let Some(first) = rest.chars().next() {
        let in_shape = tokens
            .last()
            .is_some_and(|it: &&str| it.ends_with(|it: char| it == '?' || it.is_ascii_digit()));
        let goes_on = |next: char| match first {
            '0'..='9' => next.is_ascii_digit(),
            'x' if in_shape => false,
            'a'..='z' | '%' | '^' | '@' | '#' => {
                next.is_ascii_alphanumeric() || "_.".contains(next)
            }
            _ => false,
        };
        let tail = rest[first.len_utf8()..].trim_start_matches(goes_on);
        tokens.push(&rest[..rest.len() - tail.len()]);
        rest = tail;
    }
    tokens
}

/// Whether one token in the other's place is likely to get past the parser.
fn alike(one: &str, other: &str) -> bool {
    let class = |token: &str| match token.as_bytes()[0] {
        b'0'..=b'9' | b'?' => b'0',
        b'a'..=b'z' if token.contains('.') => b'.',
        b'a'..=b'z' if token.len() > 1 => b'a',
        first => first,
    };
    class(one) == class(other)
}

fn mutate(text: &str, random: &mut Random) -> String {
    let mut tokens = tokens(text);
    let words = Vec::from_iter(
        (0..tokens.len()).filter(|&at| tokens[at].len() > 1 || alike(tokens[at], "0")),
    );
    if words.is_empty() {
        return text.to_owned();
    }
    let (word, anywhere) = (*random.pick(&words), random.below(tokens.len()));
    let run = anywhere..tokens.len().min(anywhere + 1 + random.below(6));
    let original = tokens[word];
    let others = Vec::from_iter(tokens.iter().copied().filter(|it| alike(it, original)));
    let other = if random.below(3) == 0 { *random.pick(ODD_TOKENS) } else { *random.pick(&others) };
    match random.below(8) {
        0 => drop(tokens.drain(run)),
        1 => drop(tokens.splice(anywhere..anywhere, tokens[run].to_vec())),
        2 => tokens.iter_mut().filter(|it| **it == original).for_each(|it| *it = other),
        3 => {
            // One type or list changes in all its places, so that uses still match definitions.
            let around = word.saturating_sub(random.below(4))..tokens.len().min(word + 3);
            let before = tokens[around.clone()].concat();
            tokens[word] = other;
            return text.replace(&before, &tokens[around].concat());
        }
        4 => {
            let mut lines = Vec::from_iter(text.lines());
            let line = lines.remove(random.below(lines.len()));
            lines.insert(
                random.below(lines.len() + 1),
                if random.below(2) == 0 { line } else { "" },
            );
            return lines.join("\n");
        }
        _ => tokens[word] = other,
    }
    tokens.concat()
}

/// The first reading of the custom form may fill in defaults that the generic form left out.
fn reads_back(text: &str) -> Result<(), String> {
    let Ok(printed) = load_text(text) else { return Ok(()) };
    let reread =
        |text| load_text(text).map_err(|error| format!("what it prints is refused:\n{error}"));
    let second = reread(&printed)?;
    let third = if second == printed { printed.clone() } else { reread(&second)? };
    if third == second {
        Ok(())
    } else {
        Err(format!("it prints as\n{second}\nand then as\n{third}"))
    }
}

#[test]
fn damaged_text_never_panics() {
    let number = |name, default| std::env::var(name).map_or(default, |it| it.parse().unwrap());
    let folder = std::env::var_os("IRJIT_FUZZ_FOLDER").map(PathBuf::from);
    let samples = samples(&folder.unwrap_or_else(|| in_repository("cargo-irjit/tests/ir")));
    let first: u64 = number("IRJIT_FUZZ_SEED", 0);
    let mut failures = 0;
    for seed in first..first + number("IRJIT_FUZZ_ROUNDS", 3000) {
        let mut random = Random(seed);
        let mut text = random.pick(&samples).clone();
        for _ in 0..=random.below(2) {
            text = mutate(&text, &mut random);
        }
        let outcome = std::panic::catch_unwind(|| reads_back(&text));
        if let Err(failure) = outcome.unwrap_or_else(|_| Err("it panics".into())) {
            eprintln!("=== seed {seed}: {failure}\n--- the text:\n{text}\n===");
            failures += 1;
        }
    }
    assert_eq!(failures, 0);
}
