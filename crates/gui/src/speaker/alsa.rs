//! The host's sound device, through ALSA's library. That is loaded when first needed, so asmlab
//! builds and runs without it.
#![allow(unsafe_code)]

use std::ffi::{c_char, c_int, c_long, c_uint, c_ulong, c_void};
use std::time::Duration;

use libloading::Library;

pub const LATENCY: Duration = Duration::from_millis(60);

const PLAYBACK: c_int = 0;
const BLOCKING: c_int = 0;
const SIGNED_16_BITS: c_int = if cfg!(target_endian = "little") { 2 } else { 3 };
const INTERLEAVED: c_int = 3;

type Pcm = *mut c_void;
type SetErrorHandler = unsafe extern "C" fn(extern "C" fn()) -> c_int;
type Open = unsafe extern "C" fn(*mut Pcm, *const c_char, c_int, c_int) -> c_int;
type SetParameters =
    unsafe extern "C" fn(Pcm, c_int, c_int, c_uint, c_uint, c_int, c_uint) -> c_int;
type Write = unsafe extern "C" fn(Pcm, *const i16, c_ulong) -> c_long;
type Recover = unsafe extern "C" fn(Pcm, c_int, c_int) -> c_int;
type Close = unsafe extern "C" fn(Pcm) -> c_int;

/// An open device that takes one channel of 16-bit samples.
pub struct Device {
    pcm: Pcm,
    write: Write,
    recover: Recover,
    close: Close,
    _library: Library,
}

/// With no sound card, ALSA would print a page of complaints.
extern "C" fn ignore_error() {}

impl Device {
    pub fn open(sample_rate: u32) -> Option<Device> {
        // SAFETY: each type is that of the function in ALSA's headers, but for the handler, which
        // may ignore its arguments. The device keeps the library loaded for its pointers.
        unsafe {
            let library = Library::new("libasound.so.2").ok()?;
            library.get::<SetErrorHandler>(b"snd_lib_error_set_handler").ok()?(ignore_error);
            let open: Open = *library.get(b"snd_pcm_open").ok()?;
            let set_parameters: SetParameters = *library.get(b"snd_pcm_set_params").ok()?;
            let write = *library.get(b"snd_pcm_writei").ok()?;
            let recover = *library.get(b"snd_pcm_recover").ok()?;
            let close = *library.get(b"snd_pcm_close").ok()?;
            let mut pcm = std::ptr::null_mut();
            if open(&mut pcm, c"default".as_ptr(), PLAYBACK, BLOCKING) < 0 {
                return None;
            }
            let device = Device { pcm, write, recover, close, _library: library };
            let (channels, may_resample, latency) = (1, 1, LATENCY.as_micros() as c_uint);
            let status = set_parameters(
                pcm,
                SIGNED_16_BITS,
                INTERLEAVED,
                channels,
                sample_rate,
                may_resample,
                latency,
            );
            (status >= 0).then_some(device)
        }
    }

    /// Waits until the device has taken them all. `None` if it has gone.
    pub fn write(&mut self, mut samples: &[i16]) -> Option<()> {
        while !samples.is_empty() {
            // SAFETY: the device is open, and reads no more samples than the slice holds.
            let taken = unsafe { (self.write)(self.pcm, samples.as_ptr(), samples.len() as _) };
            match usize::try_from(taken) {
                Ok(taken) => samples = samples.get(taken..)?,
                // SAFETY: the device is open. It ran dry, or the computer slept.
                Err(_) if unsafe { (self.recover)(self.pcm, taken as c_int, 1) } >= 0 => {}
                Err(_) => return None,
            }
        }
        Some(())
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: the device is open, and is not used again.
        unsafe { (self.close)(self.pcm) };
    }
}
