//! The built-in fonts, and the characters that their glyphs stand for.

use std::sync::LazyLock;

use ibm437::{CHARS_PER_ROW, IBM437_8X8_BOLD_DATA, IBM437_9X14_REGULAR_DATA, char_offset_impl};

/// Each glyph has this much room in plane 2.
pub const GLYPH_SIZE: u32 = 32;

/// Code page 437 as the screen shows it, with pictures in place of the control codes.
const CODE_PAGE: &str = " ☺☻♥♦♣♠•◘○◙♂♀♪♫☼►◄↕‼¶§▬↨↑↓→←∟↔▲▼ !\"#$%&'()*+,-./0123456789:;<=>?\
    @ABCDEFGHIJKLMNOPQRSTUVWXYZ[\\]^_`abcdefghijklmnopqrstuvwxyz{|}~⌂\
    ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐\
    └┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■ ";

pub static CHARACTERS: LazyLock<Vec<char>> = LazyLock::new(|| CODE_PAGE.chars().collect());

/// The fonts of 8, 14 and 16 rows. A byte is a row, and the glyphs are in the code page's order.
static FONTS: LazyLock<[Vec<u8>; 3]> = LazyLock::new(|| {
    let medium = unpack(IBM437_9X14_REGULAR_DATA, 9, 14);
    let mut tall = Vec::with_capacity(256 * 16);
    for (rows, code) in medium.chunks(14).zip(0..) {
        // Lines and shading must still meet those of the cells above and below.
        let joins = matches!(code, 0x08 | 0x0a | 0xb0..=0xdf | 0xf4 | 0xf5);
        let [above, below] = if joins { [rows[1], rows[12]] } else { [0, 0] };
        tall.push(above);
        tall.extend_from_slice(rows);
        tall.push(below);
    }
    [unpack(IBM437_8X8_BOLD_DATA, 8, 8), medium, tall]
});

/// `height` is 8, 14 or 16.
pub fn built_in(height: u8) -> &'static [u8] {
    &FONTS[usize::from(height > 8) + usize::from(height > 14)]
}

/// Where in plane 2 one of the eight loaded fonts is.
pub fn block_address(block: u8) -> u32 {
    u32::from(block & 3) * 0x4000 + u32::from(block >> 2 & 1) * 0x2000
}

/// The first eight columns of each glyph on a sheet.
fn unpack(sheet: &[u8], width: usize, height: usize) -> Vec<u8> {
    let mut rows = Vec::with_capacity(256 * height);
    for place in CODE_PAGE.chars().map(char_offset_impl) {
        let (left, top) = (place % CHARS_PER_ROW * width, place / CHARS_PER_ROW * height);
        for y in top..top + height {
            let bit = y * CHARS_PER_ROW * width + left;
            let pair = [sheet[bit / 8], sheet.get(bit / 8 + 1).copied().unwrap_or(0)];
            rows.push((u16::from_be_bytes(pair) << (bit % 8) >> 8) as u8);
        }
    }
    rows
}
