//! NetBIOS and the serial port, in front of the shared network.

mod block;
pub mod netbios;
mod post;
pub mod serial_bios;
mod uart;

use asmlab_devices::{Keyboard, Network, Supply};
use asmlab_machine::{Bus, Core};

pub use self::post::begin as begin_post;
use crate::call::Call;
use crate::waiting;

/// A call that waits for a packet notices it within this time.
const LONGEST_REST_MICROS: u64 = 1000;

pub fn install(bus: &mut Bus) {
    bus.devices.get_mut::<Network>().is_present = true;
    netbios::install(bus);
    post::install(bus);
    uart::install(bus);
    serial_bios::install(bus);
}

/// Asked first by all that follows, so that other programs pay next to nothing.
fn is_used(core: &Core) -> bool {
    core.bus.devices.get::<Network>().is_used
}

pub fn advance(core: &mut Core) {
    if is_used(core) {
        netbios::advance(core);
        uart::advance(core);
        let is_awaited = netbios::is_receiving(core) || uart::is_used(core);
        core.bus.devices.get_mut::<Network>().is_awaited = is_awaited;
    }
}

/// When something next happens with no packet arriving.
pub fn due(core: &Core) -> Option<u64> {
    is_used(core).then(|| netbios::due(core).into_iter().chain(uart::due(core)).min())?
}

/// With a person at the other end, a packet may come at any time.
pub fn may_act(core: &Core) -> bool {
    let (network, keyboard) =
        (core.bus.devices.get::<Network>(), core.bus.devices.get::<Keyboard>());
    due(core).is_some() || network.end.is_some() && keyboard.supply == Supply::Live
}

/// Whether a post routine should be called.
pub fn has_news(core: &Core) -> bool {
    is_used(core) && post::is_due(core)
}

pub fn has_handler(core: &Core) -> bool {
    is_used(core) && (netbios::will_post(core) || post::is_pending(core))
}

pub fn is_calling(core: &Core) -> bool {
    is_used(core) && post::is_under_way(core)
}

/// Has the call made again soon, and by `latest`.
fn wait(call: &mut Call, latest: u64) {
    let clock = call.core.bus.clock;
    let soon = clock.now() + clock.steps_in(LONGEST_REST_MICROS);
    waiting::rest_and_repeat(call.core, latest.min(soon));
}
