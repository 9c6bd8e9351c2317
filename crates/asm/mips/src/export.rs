//! A program's instructions as a file, for loading into a CPU built in a hardware course.

use crate::Assembled;

impl Assembled {
    /// `format` is an extension, in lower case. Data is left out, and gaps are filled with `nop`.
    pub fn export(&self, format: &str) -> Result<Vec<u8>, String> {
        let segment = &self.map.text;
        let mut text = Vec::new();
        for chunk in self.image.chunks.iter().filter(|chunk| segment.contains(&chunk.address)) {
            let start = (chunk.address - segment.start) as usize;
            text.resize(text.len().max(start + chunk.bytes.len()), 0);
            text[start..][..chunk.bytes.len()].copy_from_slice(&chunk.bytes);
        }
        match format {
            "bin" => Ok(text),
            "hex" => {
                let words = text.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word));
                Ok(words.flat_map(|word| format!("{word:08x}\n").into_bytes()).collect())
            }
            _ => Err("a MIPS program can be written as .bin or .hex".to_owned()),
        }
    }
}
