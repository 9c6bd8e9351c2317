//! INT 10h. Text goes to the console as a stream, so the mode and the cursor are only kept track
//! of, and colours and scrolling have nothing to act on.

use asmlab_cpu_x86::registers::{AX, BP, BX, CX, DI, DX, ES};
use asmlab_devices::Console;
use asmlab_machine::{Device, Stop};

use crate::bios::{COLUMNS, CURSOR, CURSOR_SHAPE, DATA, LAST_ROW, MODE};
use crate::call::Call;
use crate::unsupported;

/// Functions 09h and 0Ah paint a character and leave the cursor on it. Programs then either move
/// the cursor on, or print there, having painted only for the colour.
#[derive(Clone, Default)]
pub struct Teletype {
    painted: Option<(u8, u32)>,
}

impl Device for Teletype {}

pub fn video(call: &mut Call) -> Result<(), Stop> {
    match call.function() {
        0x00 => {
            let mode = call.al() & 0x7f;
            let columns = if matches!(mode, 0 | 1 | 4 | 5 | 0x0d | 0x13) { 40 } else { 80 };
            call.write(DATA, MODE, &[mode]);
            call.write(DATA, COLUMNS, &[columns]);
            move_cursor(call, [0, 0]);
        }
        0x01 => call.write(DATA, CURSOR_SHAPE, &[call.low(CX), call.high(CX)]),
        0x02 => move_cursor(call, [call.low(DX), call.high(DX)]),
        0x03 => {
            call.set_word(DX, call.read_word(DATA, CURSOR));
            call.set_word(CX, call.read_word(DATA, CURSOR_SHAPE));
        }
        0x05 | 0x06 | 0x07 | 0x0b => {}
        0x09 | 0x0a => paint(call),
        0x0e => call.print(&[call.al()]),
        0x0f => {
            let [mode, columns] = call.read(DATA, MODE);
            call.set_bytes(AX, columns, mode);
            call.set_bytes(BX, 0, call.low(BX));
        }
        // Whether colours blink.
        0x10 if call.al() == 0x03 => {}
        function @ (0x10 | 0x11) => {
            return Err(unsupported::subfunction(call.vector, function, call.al()));
        }
        0x13 => write_string(call),
        0x1b => describe_state(call),
        _ => return Err(call.unsupported()),
    }
    Ok(())
}

pub fn print(call: &mut Call, bytes: &[u8]) {
    let painted = call.device::<Teletype>().painted.take();
    let is_shown = painted.is_some_and(|(painted, _)| !is_blank(painted) && bytes == [painted]);
    if !is_shown {
        call.device::<Console>().print(bytes);
    }
    let ([columns], [last_row]) = (call.read(DATA, COLUMNS), call.read(DATA, LAST_ROW));
    let advance = |[column, row]: [u8; 2], byte: &u8| {
        let next_row = row.saturating_add(1).min(last_row);
        match byte {
            0x07 => [column, row],
            0x08 => [column.saturating_sub(1), row],
            b'\r' => [0, row],
            b'\n' => [column, next_row],
            _ if column.saturating_add(1) >= columns => [0, next_row],
            _ => [column + 1, row],
        }
    };
    call.write(DATA, CURSOR, &bytes.iter().fold(call.read(DATA, CURSOR), advance));
}

fn paint(call: &mut Call) {
    let (character, count) = (call.al(), call.word(CX));
    if !is_blank(character) {
        call.device::<Console>().print(&vec![character; count as usize]);
    }
    call.device::<Teletype>().painted = (count > 0).then_some((character, count));
}

/// Blanks that were painted are printed once the cursor steps over them.
fn move_cursor(call: &mut Call, to: [u8; 2]) {
    let [column, row] = call.read(DATA, CURSOR);
    if let Some((character, count)) = call.device::<Teletype>().painted.take()
        && is_blank(character)
        && (u32::from(to[0]), to[1]) == (u32::from(column) + count, row)
    {
        call.device::<Console>().print(&vec![b' '; count as usize]);
    }
    call.write(DATA, CURSOR, &to);
}

fn is_blank(character: u8) -> bool {
    matches!(character, 0 | b' ')
}

/// As much of the card's 64 bytes of state as the BIOS's variables tell.
fn describe_state(call: &mut Call) {
    let (variables, [last_row]) = (call.read::<30>(DATA, MODE), call.read(DATA, LAST_ROW));
    let mut state = [0; 64];
    state[4..0x22].copy_from_slice(&variables);
    state[0x22] = last_row.wrapping_add(1);
    call.write(call.word(ES), call.word(DI), &state);
    call.set_al(call.function());
}

fn write_string(call: &mut Call) {
    let (moves_cursor, has_attributes) = (call.al() & 1 != 0, call.al() & 2 != 0);
    let characters =
        call.bytes(call.word(ES), call.word(BP)).step_by(1 + usize::from(has_attributes));
    let text: Vec<u8> = characters.take(call.word(CX) as usize).collect();
    let before = call.read(DATA, CURSOR);
    move_cursor(call, [call.low(DX), call.high(DX)]);
    call.print(&text);
    if !moves_cursor {
        move_cursor(call, before);
    }
}
