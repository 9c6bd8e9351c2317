//! Reads XMI files: MIDI at 120 ticks a second, in which a note comes with its length.

use std::sync::Arc;

use asmlab_devices::Midi;

#[derive(Clone)]
pub struct Xmi {
    /// Each finishes with [`Action::End`].
    pub sequences: Vec<Arc<[Event]>>,
    pub size: u32,
    /// Whether every sequence marks its own end, as none does that has been cut short.
    pub is_marked: bool,
}

#[derive(Clone, Copy)]
pub struct Event {
    /// Ticks since the one before.
    pub delay: u32,
    pub action: Action,
}

#[derive(Clone, Copy)]
pub enum Action {
    Note {
        channel: u8,
        key: u8,
        velocity: u8,
        ticks: u32,
    },
    Message(Midi),
    /// With the number of passes, or 0 for ever.
    LoopStart(u8),
    LoopEnd,
    Trigger(u8),
    End,
}

const META: u8 = 0xff;
const END_OF_TRACK: u8 = 0x2f;

/// `None` if it is damaged. Anything after its end is ignored.
pub fn read(file: &[u8]) -> Option<Xmi> {
    let mut reader = Reader(file);
    let mut chunk = reader.chunk()?;
    if chunk.1.starts_with(b"XDIR") {
        chunk = reader.chunk()?;
    }
    let contents = chunk.1.strip_prefix(b"XMID")?;
    let forms = match chunk.0 {
        b"FORM" => vec![contents],
        b"CAT " => {
            let forms = chunks(contents, b"FORM")?.into_iter();
            forms.map(|form| form.strip_prefix(b"XMID")).collect::<Option<_>>()?
        }
        _ => return None,
    };
    let size = (file.len() - reader.0.len()) as u32;
    let mut xmi = Xmi { sequences: Vec::new(), size, is_marked: true };
    for form in forms {
        let (events, is_marked) = events(chunks(form, b"EVNT")?.first()?)?;
        xmi.sequences.push(events.into());
        xmi.is_marked &= is_marked;
    }
    (!xmi.sequences.is_empty()).then_some(xmi)
}

/// The contents of each chunk that has this tag.
fn chunks<'a>(bytes: &'a [u8], wanted: &[u8]) -> Option<Vec<&'a [u8]>> {
    let (mut reader, mut found) = (Reader(bytes), Vec::new());
    while !reader.0.is_empty() {
        let (tag, contents) = reader.chunk()?;
        found.extend((tag == wanted).then_some(contents));
    }
    Some(found)
}

/// Also tells whether their end is marked.
fn events(bytes: &[u8]) -> Option<(Vec<Event>, bool)> {
    let (mut reader, mut events, mut delay, mut is_marked) = (Reader(bytes), Vec::new(), 0, false);
    while let Some(status) = reader.byte().filter(|_| !is_marked) {
        match status {
            // Any wait, even of 0, leaves the rest to the driver's next tick.
            ..0x80 => delay += u32::from(status.max(1)),
            0x80..0xf0 => {
                if let Some(action) = reader.channel_message(status)? {
                    events.push(Event { delay: std::mem::take(&mut delay), action });
                }
            }
            0xf0 | 0xf7 | META => {
                is_marked = status == META && reader.byte()? == END_OF_TRACK;
                let length = if is_marked { 0 } else { reader.number()? };
                reader.take(length as usize)?;
            }
            _ => return None,
        }
    }
    events.push(Event { delay, action: Action::End });
    Some((events, is_marked))
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(..count)
    }

    fn byte(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    /// Its tag and contents.
    fn chunk(&mut self) -> Option<(&'a [u8], &'a [u8])> {
        let tag = self.take(4).filter(|tag| tag.iter().all(|&byte| byte >= b' '))?;
        let length = u32::from_be_bytes(self.take(4)?.try_into().ok()?);
        let contents = self.take(length as usize)?;
        if length % 2 == 1 && self.0.first() == Some(&0) {
            self.byte();
        }
        Some((tag, contents))
    }

    /// Seven bits to a byte, in at most four.
    fn number(&mut self) -> Option<u32> {
        let mut number = 0;
        for _ in 0..4 {
            let byte = self.byte()?;
            number = number << 7 | u32::from(byte & 0x7f);
            if byte < 0x80 {
                return Some(number);
            }
        }
        None
    }

    /// `Some(None)` for one that makes no difference.
    fn channel_message(&mut self, status: u8) -> Option<Option<Action>> {
        let first = self.byte()?;
        let second = if Midi::data_length(status) == 2 { self.byte()? } else { 0 };
        let ticks = if status >> 4 == 9 { self.number()? } else { 0 };
        Some(Midi::decode(status, [first, second]).and_then(|message| match message {
            Midi::NoteOn { channel, key, velocity } => {
                Some(Action::Note { channel, key, velocity, ticks })
            }
            Midi::Control { controller: 116, value, .. } => Some(Action::LoopStart(value)),
            Midi::Control { controller: 117, value: 64.., .. } => Some(Action::LoopEnd),
            Midi::Control { controller: 119, value, .. } => Some(Action::Trigger(value)),
            // The rest of these are the driver's too, and mean other things to an instrument.
            Midi::Control { controller: 110..=120, .. } | Midi::NoteOff { .. } => None,
            _ => Some(Action::Message(message)),
        }))
    }
}
