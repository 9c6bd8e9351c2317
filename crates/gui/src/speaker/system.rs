//! The host's sound device on Windows and macOS.

use std::sync::mpsc::{SyncSender, sync_channel};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{Error, ErrorKind, OutputCallbackInfo, Stream};

pub const LATENCY: Duration = Duration::from_millis(60);

/// An open device that takes one channel of 16-bit samples.
pub struct Device {
    queue: SyncSender<i16>,
    _stream: Stream,
}

impl Device {
    /// The device keeps its own rate and channels, since changing them would affect other programs.
    pub fn open(sample_rate: u32) -> Option<Device> {
        let device = cpal::default_host().default_output_device()?;
        let config = device.default_output_config().ok()?.config();
        let (channels, device_rate) = (usize::from(config.channels), config.sample_rate);
        let (queue, queued) = sync_channel::<i16>((LATENCY * sample_rate).as_secs() as usize);
        let queued = Arc::new(Mutex::new(Some(queued)));
        let to_close = Arc::clone(&queued);
        // Closing the queue fails a `write`, even one that is already waiting.
        let fail = move |error: Error| {
            use ErrorKind::{DeviceChanged, RealtimeDenied, Xrun};
            let plays_on = matches!(error.kind(), DeviceChanged | RealtimeDenied | Xrun);
            if !plays_on && let Ok(mut queued) = to_close.lock() {
                *queued = None;
            }
        };
        let (mut level, mut phase) = (0_i16, 0_u32);
        let fill = move |frames: &mut [f32], _: &OutputCallbackInfo| {
            let Ok(queued) = queued.try_lock() else { return };
            let Some(queued) = queued.as_ref() else { return };
            for frame in frames.chunks_mut(channels) {
                phase += sample_rate;
                while phase >= device_rate {
                    phase -= device_rate;
                    level = queued.try_recv().unwrap_or(level);
                }
                frame.fill(f32::from(level) / 32768.0);
            }
        };
        let stream = device.build_output_stream(config, fill, fail, None).ok()?;
        stream.play().ok()?;
        Some(Device { queue, _stream: stream })
    }

    /// Waits until the device has taken them all. `None` if it has gone.
    pub fn write(&mut self, samples: &[i16]) -> Option<()> {
        samples.iter().try_for_each(|&sample| self.queue.send(sample).ok())
    }
}
