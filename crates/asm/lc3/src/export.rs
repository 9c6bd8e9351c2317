//! Writes the files that other LC-3 tools load.

use asmlab_machine::{Chunk, Image};

use crate::link::addressed_words;
use crate::symbol_file::symbol_file;

/// `format` is an extension, in lower case.
pub fn export(image: &Image, format: &str) -> Result<Vec<u8>, String> {
    let each_word = |write: fn(u16) -> Vec<u8>| {
        Ok(origin_and_words(image)?.into_iter().flat_map(write).collect())
    };
    match format {
        "obj" => each_word(|word| word.to_be_bytes().into()),
        "hex" => each_word(|word| format!("{word:04X}\n").into()),
        "bin" => each_word(|word| format!("{word:016b}\n").into()),
        "sym" => Ok(symbol_file(image).into()),
        _ => Err("an LC-3 program can be written as .obj, .sym, .hex or .bin".to_owned()),
    }
}

/// These formats hold one block, which starts at its origin. Several are joined with zeros.
fn origin_and_words(image: &Image) -> Result<Vec<u16>, String> {
    let mut chunks: Vec<&Chunk> =
        image.chunks.iter().filter(|chunk| !chunk.bytes.is_empty()).collect();
    chunks.sort_by_key(|chunk| chunk.address);
    let origin = chunks.first().map_or(image.entry, |chunk| chunk.address);
    if origin != image.entry {
        return Err(format!(
            "this format holds one block, so it would start at x{origin:04X} and not at x{:04X}; \
             give the block at x{origin:04X} a file of its own",
            image.entry
        ));
    }
    let mut words = vec![origin as u16];
    for chunk in chunks {
        words.resize(1 + (chunk.address - origin) as usize, 0);
        words.extend(addressed_words(chunk).map(|(_, word)| word));
    }
    Ok(words)
}
