//! The walls. No syscall passes them, so they are read from the program's own variable.

use std::sync::OnceLock;

use asmlab_devices::Picture;

pub const LABEL: &str = "maze_bitmap";
pub const COLUMNS: i32 = 25;
pub const ROWS: i32 = 20;
/// The side of a cell, and of every object, in pixels.
pub const CELL: i32 = 30;
pub const CELL_COUNT: usize = (COLUMNS * ROWS) as usize;

/// The top-left corner of something, in pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Spot {
    pub x: i32,
    pub y: i32,
}

impl Spot {
    pub const fn of_cell(column: i32, row: i32) -> Spot {
        Spot { x: column * CELL, y: row * CELL }
    }

    /// The number of the nearest cell, counting row by row. `None` outside the maze.
    pub fn cell(self) -> Option<usize> {
        let [column, row] = [self.x, self.y].map(|at| at.saturating_add(CELL / 2).div_euclid(CELL));
        let is_inside = (0..COLUMNS).contains(&column) && (0..ROWS).contains(&row);
        is_inside.then(|| (row * COLUMNS + column) as usize)
    }

    pub fn from_cell(number: usize) -> Spot {
        Spot::of_cell(number as i32 % COLUMNS, number as i32 / COLUMNS)
    }

    /// Each of the two is -1, 0 or 1.
    pub fn direction_to(self, other: Spot) -> (i32, i32) {
        (other.x.cmp(&self.x) as i32, other.y.cmp(&self.y) as i32)
    }

    pub fn is_within(self, pixels: u32, other: Spot) -> bool {
        self.x.abs_diff(other.x) <= pixels && self.y.abs_diff(other.y) <= pixels
    }

    pub fn squared_distance(self, other: Spot) -> u128 {
        u128::from(self.x.abs_diff(other.x)).pow(2) + u128::from(self.y.abs_diff(other.y)).pow(2)
    }
}

pub struct Maze {
    pub level: i32,
    is_wall: [bool; CELL_COUNT],
    pub open_cells: Vec<Spot>,
    /// Painted when first looked at.
    pub backdrop: OnceLock<Picture>,
}

impl Maze {
    pub fn new(bitmap: &[u8; CELL_COUNT], level: i32) -> Maze {
        let is_wall = bitmap.map(|cell| cell != 0);
        let open_cells = (0..CELL_COUNT).filter(|&cell| !is_wall[cell]).map(Spot::from_cell);
        Maze { level, is_wall, open_cells: open_cells.collect(), backdrop: OnceLock::new() }
    }

    pub fn is_open(&self, spot: Spot) -> bool {
        spot.cell().is_some_and(|cell| !self.is_wall[cell])
    }
}
