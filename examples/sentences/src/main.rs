//! Embeds sentences with all-MiniLM-L6-v2, and says how alike they are.
//!
//! Without arguments, it takes the sentences of `expected.txt` and compares with PyTorch.

mod tokenizer;

use irjit::{View, Weights};
use std::error::Error;
use tokenizer::Tokenizer;

irjit::include_kernels!("minilm.mlir");

/// As in `export.py`.
const TOKENS: usize = 128;

fn main() -> Result<(), Box<dyn Error>> {
    let tokenizer = Tokenizer::new(&std::fs::read_to_string("vocabulary.txt")?);
    let model = Embed::new(&Weights::open("minilm.safetensors")?)?;
    let embed = |sentence: &str| {
        let mut ids = tokenizer.encode(sentence, TOKENS);
        let mask: Vec<i64> = (0..TOKENS).map(|at| (at < ids.len()).into()).collect();
        ids.resize(TOKENS, 0);
        model.call(View::new(&ids, [1, TOKENS])?, View::new(&mask, [1, TOKENS])?)
    };

    let sentences: Vec<String> = std::env::args().skip(1).collect();
    if let Some((first, others)) = sentences.split_first() {
        let first = embed(first)?;
        for other in others {
            let cosine: f32 = first.iter().zip(embed(other)?.iter()).map(|(a, b)| a * b).sum();
            println!("{cosine:6.3}  {other}");
        }
        return Ok(());
    }
    for line in std::fs::read_to_string("expected.txt")?.lines() {
        let (sentence, numbers) = line.split_once('\t').ok_or("a line has no embedding")?;
        let expected = numbers.split('\t').map(str::parse).collect::<Result<Vec<f32>, _>>()?;
        let found = embed(sentence)?;
        let errors = found.iter().zip(&expected).map(|(a, b)| (a - b).abs());
        let worst = errors.max_by(f32::total_cmp).unwrap_or(f32::NAN);
        println!("{worst:.1e} from PyTorch: {sentence}");
        if worst.is_nan() || worst > 1e-4 || found.len() != expected.len() {
            return Err("the embeddings disagree".into());
        }
    }
    Ok(())
}
