//! What goes along the cable, and its form as bytes.

pub const LONGEST_DATAGRAM: usize = 1024;

pub type NetworkName = [u8; 16];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Packet {
    /// With no `to`, it is a broadcast.
    Datagram {
        from: NetworkName,
        to: Option<NetworkName>,
        data: Vec<u8>,
    },
    Serial(Vec<u8>),
    /// The sender wants this name for itself alone.
    Claim(NetworkName),
    Answer {
        name: NetworkName,
        is_free: bool,
    },
}

impl Packet {
    /// What the program itself put in it. `None` for the machines' own talk about names.
    pub fn data(&self) -> Option<&[u8]> {
        match self {
            Packet::Datagram { data, .. } | Packet::Serial(data) => Some(data),
            Packet::Claim(_) | Packet::Answer { .. } => None,
        }
    }

    /// A letter for the kind, any names, and any data.
    pub fn to_bytes(&self) -> Vec<u8> {
        match self {
            Packet::Datagram { from, to: Some(to), data } => [b"D", &from[..], to, data].concat(),
            Packet::Datagram { from, to: None, data } => [b"B", &from[..], data].concat(),
            Packet::Serial(data) => [b"S", &data[..]].concat(),
            Packet::Claim(name) => [b"C", &name[..]].concat(),
            Packet::Answer { name, is_free: true } => [b"Y", &name[..]].concat(),
            Packet::Answer { name, is_free: false } => [b"N", &name[..]].concat(),
        }
    }

    /// `None` if it is no packet, or too long a one.
    pub fn from_bytes(bytes: &[u8]) -> Option<Packet> {
        let packet = match bytes.split_first()? {
            (b'D', rest) => {
                let (&from, rest) = rest.split_first_chunk()?;
                let (&to, data) = rest.split_first_chunk()?;
                Packet::Datagram { from, to: Some(to), data: data.to_vec() }
            }
            (b'B', rest) => {
                let (&from, data) = rest.split_first_chunk()?;
                Packet::Datagram { from, to: None, data: data.to_vec() }
            }
            (b'S', data) => Packet::Serial(data.to_vec()),
            (b'C', name) => Packet::Claim(name.try_into().ok()?),
            (&kind @ (b'Y' | b'N'), name) => {
                Packet::Answer { name: name.try_into().ok()?, is_free: kind == b'Y' }
            }
            _ => return None,
        };
        packet.data().is_none_or(|data| data.len() <= LONGEST_DATAGRAM).then_some(packet)
    }
}
