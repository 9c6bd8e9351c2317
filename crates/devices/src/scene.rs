//! What a board that keeps a game's objects for the program says of them, as plain data.

use asmlab_machine::{Bus, Device};

/// Holds the way to describe the scene, on a board that has one.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stage(pub Option<fn(&Bus) -> Scene>);

impl Device for Stage {}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Scene {
    /// The kinds of object that this game can have.
    pub kinds: &'static [&'static str],
    /// In the order they are drawn.
    pub objects: Vec<SceneObject>,
    pub quiz: Option<Quiz>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SceneObject {
    pub kind: &'static str,
    pub id: i32,
    pub x: i32,
    pub y: i32,
    /// What this means depends on the kind.
    pub value: i32,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Quiz {
    pub question: &'static str,
    pub choices: [&'static str; 4],
    /// The right choice, counted from 1.
    pub answer: u32,
    /// The player has been warned that time is short.
    pub is_urgent: bool,
}
