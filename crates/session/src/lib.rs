//! The one door to a machine. Above this crate nothing knows which ISA is running.

mod audio;
mod build;
mod call;
mod convention;
mod ending;
mod home;
mod idle;
mod input;
mod library;
mod loan;
mod loop_watch;
mod manifest;
mod mistake;
mod naming;
mod outline;
mod pace;
mod pennsim;
mod platform;
mod program;
mod project;
mod routines;
mod runner;
mod screen;
mod session;
mod settings;
mod stepping;
mod summary;

pub use asmlab_asm_core::{
    Colour, Diagnostic, Files, MAX_FILE_BYTES, MemoryFiles, Severity, SourceFile, Sources, Span,
    closest, render,
};
pub use asmlab_devices::{AudioEvent, Beep, Cue, Mixer, Note, SAMPLE_RATE, Scene, sample_at};
pub use asmlab_devices::{Blink, TextCell, TextScreen};
pub use asmlab_devices::{Change, Changes};
pub use asmlab_devices::{Picture, Supply};
pub use asmlab_devices::{Key, Pointer, Stroke};
pub use asmlab_engine::BackEnd;
pub use asmlab_machine::{
    Content, Description, FileId, Image, Line, Location, RegisterInfo, Setup, Symbol, Width,
};
pub use asmlab_machine::{Entry, Folder, Interrupts};
pub use audio::{LONGEST_RECORDING_MINUTES, Recorded};
pub use build::{Build, Goal, build, build_with_library, build_with_settings};
pub use call::{Call, OpenCall, Returned};
pub use convention::Linkage;
pub use ending::{Ending, Outcome};
pub use home::{Home, Host, folder_of};
pub use library::{Library, Shared};
pub use loan::{Loan, read_handed_out};
pub use manifest::Manifest;
pub use mistake::{Mistake, TextFile};
pub use naming::{Field, Place, Unknown, Variable};
pub use pace::{Pace, Speed};
pub use pennsim::{Desk, pennsim};
pub use platform::{Typing, looks_like_source, machine_names};
pub use program::Program;
pub use project::Project;
pub use screen::encode_png;
pub use session::{Fault, Session, State, fixed_setup};
pub use settings::Settings;
pub use stepping::Motion;
