"""Turns tunes.txt into XMI files.

A line `== NAME TICKS` starts a tune whose steps last that many 120ths of a second. A line
`-- INSTRUMENT VOLUME` starts a part, for a General MIDI instrument or `drums`. Each word after that
is a step: a note such as `F#4`, several joined by `+`, a drum, `.` for a rest or `-` to hold.
A short part repeats until the longest ends. `|` is only for the eye.
"""

import struct
from dataclasses import dataclass, field
from pathlib import Path

from pictures import lines_of

SEMITONES = {"C": 0, "D": 2, "E": 4, "F": 5, "G": 7, "A": 9, "B": 11}
DRUMS = {"kick": 36, "snare": 38, "hat": 42}
DRUM_CHANNEL = 9
FIRST_CHANNEL = 1  # MIDPAK's drivers do not play channel 0
NOTE_ON, PROGRAM_CHANGE, END = 0x90, 0xC0, b"\xff\x2f\0"

Event = tuple[int, bytes]  # its tick, and its bytes


@dataclass
class Part:
    instrument: str
    volume: int
    steps: list[str] = field(default_factory=list)


def files(folder: Path) -> dict[str, bytes]:
    tunes: list[tuple[str, int, list[Part]]] = []
    for line in lines_of(folder / "tunes.txt"):
        match line.split():
            case ["==", name, ticks]:
                tunes.append((name, int(ticks), []))
            case ["--", instrument, volume]:
                tunes[-1][2].append(Part(instrument, int(volume)))
            case words:
                tunes[-1][2][-1].steps.extend(word for word in words if word != "|")
    return {f"{name}.xmi": xmi(parts, ticks) for name, ticks, parts in tunes}


def pitch(name: str) -> int:
    if name in DRUMS:
        return DRUMS[name]
    return 12 * (int(name[-1]) + 1) + SEMITONES[name[0]] + name.count("#") - name.count("b")


def events_of(part: Part, channel: int, length: int, ticks: int) -> list[Event]:
    repeats, left_over = divmod(length, len(part.steps))
    if left_over:
        raise ValueError(f"a part of {len(part.steps)} steps does not fit a tune of {length}")
    events: list[Event] = []
    if part.instrument == "drums":
        channel = DRUM_CHANNEL
    else:
        events.append((0, bytes([PROGRAM_CHANGE + channel, int(part.instrument)])))
    steps = part.steps * repeats
    for start, step in enumerate(steps):
        if step in (".", "-"):
            continue
        end = next((end for end in range(start + 1, length) if steps[end] != "-"), length)
        for name in step.split("+"):
            note = bytes([NOTE_ON + channel, pitch(name), part.volume])
            events.append((start * ticks, note + variable_length((end - start) * ticks - 3)))
    return events


def variable_length(number: int) -> bytes:
    return bytes([number] if number < 128 else [128 + (number >> 7), number & 127])


def xmi(parts: list[Part], ticks: int) -> bytes:
    length = max(len(part.steps) for part in parts)
    events = [(length * ticks, END)]
    for channel, part in enumerate(parts, FIRST_CHANNEL):
        events += events_of(part, channel, length, ticks)
    stream, now = b"", 0
    for tick, event in sorted(events, key=lambda event: event[0]):
        whole, rest = divmod(tick - now, 127)  # delays add up
        stream += bytes([127] * whole + [rest] * (rest > 0)) + event
        now = tick
    sequence = chunk(b"FORM", b"XMID" + chunk(b"EVNT", stream))
    directory = chunk(b"FORM", b"XDIR" + chunk(b"INFO", struct.pack("<H", 1)))
    return directory + chunk(b"CAT ", b"XMID" + sequence)


def chunk(tag: bytes, body: bytes) -> bytes:
    body += bytes(len(body) % 2)
    return tag + struct.pack(">I", len(body)) + body
