//! The window as a student uses it, with no display: by the names that a screen reader speaks.
//! The harness fails on any unnamed widget, and if the window never comes to rest.

mod arranging;
mod debugging;
mod dialogs;
mod editing;
mod machines;
mod programs;
mod running;
mod student;
mod waiting;
