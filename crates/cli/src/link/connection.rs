//! Packets over a TCP stream: a greeting each way, and then each packet after its length as two
//! bytes, low first. Nothing here blocks, and what the other end sends is not trusted.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::thread;
use std::time::{Duration, Instant};

use asmlab_session::Packet;

const GREETING: &[u8] = b"asmlab link 1\n";
/// Each way. It is more than the longest length that two bytes can give.
const MOST_WAITING_BYTES: usize = 1 << 17;
const LONGEST_GOODBYE: Duration = Duration::from_millis(300);

pub struct Connection {
    stream: TcpStream,
    incoming: Vec<u8>,
    outgoing: Vec<u8>,
    is_greeted: bool,
    is_closed: bool,
}

impl Connection {
    pub fn new(stream: TcpStream) -> io::Result<Connection> {
        stream.set_nonblocking(true)?;
        stream.set_nodelay(true)?;
        let (incoming, outgoing) = (Vec::new(), Vec::new());
        Ok(Connection { stream, incoming, outgoing, is_greeted: false, is_closed: false })
    }

    pub fn greet(&mut self) {
        self.outgoing.extend(GREETING);
        self.flush();
    }

    pub fn is_greeted(&self) -> bool {
        self.is_greeted
    }

    /// Whether nothing more will come.
    pub fn is_over(&self) -> bool {
        self.is_closed && (!self.is_greeted || self.next_frame().is_none())
    }

    /// Moves whatever bytes can be moved.
    pub fn pump(&mut self) {
        self.flush();
        let room = MOST_WAITING_BYTES - self.incoming.len();
        match (&self.stream).take(room as u64).read_to_end(&mut self.incoming) {
            Ok(length) => self.is_closed |= length < room,
            Err(error) => self.is_closed |= error.kind() != ErrorKind::WouldBlock,
        }
        if !self.is_greeted && self.incoming.starts_with(GREETING) {
            self.incoming.drain(..GREETING.len());
            self.is_greeted = true;
        }
        self.is_closed |= !self.is_greeted && !GREETING.starts_with(&self.incoming);
    }

    /// It is lost if the other end has long stopped reading.
    pub fn send(&mut self, packet: &Packet) {
        if self.outgoing.len() < MOST_WAITING_BYTES {
            let bytes = packet.to_bytes();
            self.outgoing.extend((bytes.len() as u16).to_le_bytes().into_iter().chain(bytes));
        }
        self.flush();
    }

    /// Passes over whatever is no packet, or too long a one.
    pub fn receive(&mut self) -> Option<Packet> {
        loop {
            let frame = self.next_frame()?;
            let (packet, length) = (Packet::from_bytes(frame), frame.len());
            self.incoming.drain(..size_of::<u16>() + length);
            if packet.is_some() {
                return packet;
            }
        }
    }

    /// Closing with bytes unread could cost the other end the last packets sent to it.
    pub fn hang_up(mut self) {
        let started = Instant::now();
        while !self.is_closed && started.elapsed() < LONGEST_GOODBYE {
            if self.outgoing.is_empty() {
                _ = self.stream.shutdown(Shutdown::Write);
            }
            thread::sleep(Duration::from_millis(1));
            self.incoming.clear();
            self.pump();
        }
    }

    fn next_frame(&self) -> Option<&[u8]> {
        let (&length, rest) = self.incoming.split_first_chunk()?;
        rest.get(..u16::from_le_bytes(length).into())
    }

    /// A stream that has failed is found by reading it.
    fn flush(&mut self) {
        while !self.outgoing.is_empty()
            && let Ok(length @ 1..) = self.stream.write(&self.outgoing)
        {
            self.outgoing.drain(..length);
        }
    }
}
