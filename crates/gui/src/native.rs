//! The system's window and its events.

use eframe::{EframeWinitApplication, UserEvent};
use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::window::WindowId;

use crate::store::Store;
use crate::{Start, Window};

/// egui cannot tell the keypad from the digits. So each of its keys, from 0 to 9, is said to be in
/// the place of a function key that no keyboard has. What it types is left alone.
pub const KEYPAD: [(KeyCode, KeyCode, egui::Key); 10] = [
    (KeyCode::Numpad0, KeyCode::F26, egui::Key::F26),
    (KeyCode::Numpad1, KeyCode::F27, egui::Key::F27),
    (KeyCode::Numpad2, KeyCode::F28, egui::Key::F28),
    (KeyCode::Numpad3, KeyCode::F29, egui::Key::F29),
    (KeyCode::Numpad4, KeyCode::F30, egui::Key::F30),
    (KeyCode::Numpad5, KeyCode::F31, egui::Key::F31),
    (KeyCode::Numpad6, KeyCode::F32, egui::Key::F32),
    (KeyCode::Numpad7, KeyCode::F33, egui::Key::F33),
    (KeyCode::Numpad8, KeyCode::F34, egui::Key::F34),
    (KeyCode::Numpad9, KeyCode::F35, egui::Key::F35),
];

/// Returns when the window is closed.
pub fn open(start: Start) -> Result<(), String> {
    let refusal = |cause: &str| {
        format!(
            "cannot open a window: {cause}\nTo run a program without one, use `asmlab run FILE`"
        )
    };
    let events =
        EventLoop::with_user_event().build().map_err(|_| refusal("there is no display"))?;
    let viewport = egui::ViewportBuilder::default()
        .with_inner_size(Store::new(start.store.clone()).settings().size)
        .with_min_inner_size([860.0, 520.0])
        .with_drag_and_drop(true);
    let options = eframe::NativeOptions { viewport, ..Default::default() };
    let mut has_opened = false;
    let create: eframe::AppCreator = Box::new(|creation| {
        has_opened = true;
        Ok(Box::new(Window::new(&creation.egui_ctx, start)))
    });
    let application = eframe::create_native("asmlab", options, create, &events);
    events.run_app(&mut WithKeypad(application)).map_err(|error| refusal(&error.to_string()))?;
    has_opened.then_some(()).ok_or_else(|| refusal("OpenGL could not be started"))
}

struct WithKeypad<'a>(EframeWinitApplication<'a>);

impl ApplicationHandler<UserEvent> for WithKeypad<'_> {
    fn window_event(&mut self, events: &ActiveEventLoop, window: WindowId, mut event: WindowEvent) {
        if let WindowEvent::KeyboardInput { event: key, .. } = &mut event
            && let Some(&(_, spare, _)) = KEYPAD.iter().find(|(code, ..)| key.physical_key == *code)
        {
            key.physical_key = PhysicalKey::Code(spare);
        }
        self.0.window_event(events, window, event);
    }

    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.0.resumed(events);
    }

    fn new_events(&mut self, events: &ActiveEventLoop, cause: StartCause) {
        self.0.new_events(events, cause);
    }

    fn user_event(&mut self, events: &ActiveEventLoop, event: UserEvent) {
        self.0.user_event(events, event);
    }

    fn device_event(&mut self, events: &ActiveEventLoop, device: DeviceId, event: DeviceEvent) {
        self.0.device_event(events, device, event);
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        self.0.about_to_wait(events);
    }

    fn suspended(&mut self, events: &ActiveEventLoop) {
        self.0.suspended(events);
    }

    fn exiting(&mut self, events: &ActiveEventLoop) {
        self.0.exiting(events);
    }
}
