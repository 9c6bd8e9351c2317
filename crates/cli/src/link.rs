//! `--listen` and `--connect`: a cable to another asmlab, over TCP.

mod connection;

use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream, ToSocketAddrs};
use std::thread;
use std::time::{Duration, Instant};

use asmlab_session::{Cable, End, Mistake, Packet, Session, Wire};
use clap::Args;

use self::connection::Connection;
use crate::messages;

const PATIENCE: Duration = Duration::from_secs(5);
const MOMENT: Duration = Duration::from_millis(5);
/// Of connections that have yet to say that they are asmlab.
const MOST_CALLERS: usize = 8;

#[derive(Args)]
#[group(id = "link")]
pub struct Options {
    /// Wait for another asmlab to link its PC to this one. Without ADDRESS, only one on this
    /// computer can
    #[arg(long, value_name = "[ADDRESS:]PORT", conflicts_with = "connect")]
    listen: Option<String>,
    /// Link this PC to that of an asmlab that is listening
    #[arg(long, value_name = "[ADDRESS:]PORT")]
    connect: Option<String>,
}

impl Options {
    /// Does not wait for a partner to call.
    pub fn open(&self) -> Result<Option<Wire>, Mistake> {
        Ok(self.socket()?.map(Wire::new))
    }

    /// Waits for a partner, so that the two programs start together.
    pub fn open_for(&self, session: &mut Session) -> Result<Option<Wire>, Mistake> {
        if (self.listen.is_some() || self.connect.is_some()) && !session.has_network() {
            let machine = session.program().machine();
            return Err(Mistake::new(format!("the machine `{machine}` has no network"))
                .help("only x86 programs can be linked"));
        }
        let Some(mut wire) = self.open()? else { return Ok(None) };
        wire.exchange(session);
        while !session.is_linked() {
            thread::sleep(MOMENT);
            wire.exchange(session);
        }
        Ok(Some(wire))
    }

    fn socket(&self) -> Result<Option<Socket>, Mistake> {
        match (&self.listen, &self.connect) {
            (Some(place), _) => Socket::listen(place).map(Some),
            (_, Some(place)) => Socket::connect(place).map(Some),
            _ => Ok(None),
        }
    }
}

fn addresses(place: &str) -> Result<Vec<SocketAddr>, Mistake> {
    if let Ok(port) = place.parse::<u16>() {
        return Ok(vec![(Ipv4Addr::LOCALHOST, port).into()]);
    }
    let found = place.to_socket_addrs().map_err(|error| match error.kind() {
        ErrorKind::InvalidInput => Mistake::new(format!("`{place}` does not end with a port"))
            .help("give a number up to 65535, as in `2910` or `192.168.1.7:2910`"),
        _ => Mistake::new(format!("cannot find `{place}`: {error}")),
    })?;
    Ok(found.collect())
}

struct Socket {
    listener: Option<TcpListener>,
    callers: Vec<Connection>,
    partner: Option<Connection>,
}

impl Socket {
    fn listen(place: &str) -> Result<Socket, Mistake> {
        let bind = |addresses: &[SocketAddr]| -> io::Result<_> {
            let listener = TcpListener::bind(addresses)?;
            listener.set_nonblocking(true)?;
            Ok((listener.local_addr()?, listener))
        };
        let (address, listener) = bind(&addresses(place)?).map_err(|error| {
            Mistake::new(format!("cannot listen at `{place}`: {error}")).help(
                "try another port, from 1024 up; an address must be this computer's own, or 0.0.0.0",
            )
        })?;
        messages::say(&format!("note: waiting for the other machine at {address}"));
        Ok(Socket { listener: Some(listener), callers: Vec::new(), partner: None })
    }

    fn connect(place: &str) -> Result<Socket, Mistake> {
        let mut failure = io::Error::from(ErrorKind::AddrNotAvailable);
        for address in addresses(place)? {
            match TcpStream::connect_timeout(&address, PATIENCE).and_then(Connection::new) {
                Ok(connection) => return Socket::greet(connection, address),
                Err(error) => failure = error,
            }
        }
        Err(Mistake::new(format!("cannot connect to `{place}`: {failure}")).help(
            "start the other machine first, with `--listen PORT`, or on another computer with \
             `--listen 0.0.0.0:PORT`",
        ))
    }

    fn greet(mut connection: Connection, address: SocketAddr) -> Result<Socket, Mistake> {
        connection.greet();
        let started = Instant::now();
        while !connection.is_greeted() {
            if connection.is_over() || started.elapsed() > PATIENCE {
                return Err(Mistake::new(format!(
                    "what listens at {address} did not take the link"
                ))
                .help("it is not asmlab, or it has a partner already"));
            }
            thread::sleep(MOMENT);
            connection.pump();
        }
        Ok(Socket { listener: None, callers: Vec::new(), partner: Some(connection) })
    }

    /// The first to greet becomes the partner. Any other caller is hung up on.
    fn answer_callers(&mut self) {
        let Some(listener) = &self.listener else { return };
        if let Ok(caller) = listener.accept().and_then(|(stream, _)| Connection::new(stream)) {
            self.callers.drain(..self.callers.len().saturating_sub(MOST_CALLERS - 1));
            self.callers.push(caller);
        }
        self.callers.iter_mut().for_each(Connection::pump);
        self.callers.retain(|caller| !caller.is_over());
        for mut caller in self.callers.extract_if(.., |caller| caller.is_greeted()) {
            if self.partner.is_none() {
                caller.greet();
                self.partner = Some(caller);
            }
        }
    }
}

impl Cable for Socket {
    fn end(&mut self) -> Option<End> {
        self.partner.iter_mut().for_each(Connection::pump);
        if self.partner.take_if(|partner| partner.is_over()).is_some() {
            messages::say("note: the other machine has gone");
        }
        self.answer_callers();
        let end = if self.listener.is_some() { End::First } else { End::Second };
        self.partner.as_ref().map(|_| end)
    }

    fn send(&mut self, packet: &Packet) {
        self.partner.iter_mut().for_each(|partner| partner.send(packet));
    }

    fn receive(&mut self) -> Option<Packet> {
        self.partner.as_mut()?.receive()
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        self.partner.take().into_iter().for_each(Connection::hang_up);
    }
}
