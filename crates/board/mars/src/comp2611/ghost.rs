//! How a ghost finds its way. It follows a route of goals, and hunts the player when near. It turns
//! only in the middle of a cell, never leaves the maze, and turns back only at a dead end.

use super::maze::{CELL, CELL_COUNT, COLUMNS, Maze, ROWS, Spot};
use super::pick;
use crate::random::Random;

/// Pixels a step.
const SPEED: i32 = 2;
/// It hunts a player who is this near on both axes.
const SIGHT: u32 = 7 * CELL as u32;
/// It gives up on a goal after passing through this many cells.
const PATIENCE: u32 = 40;
const FIRST_LEVEL_THAT_TELEPORTS: i32 = 2;
/// At each cell, while it is out of sight of the player.
const TELEPORTS_ONCE_IN: u32 = 100;
const TELEPORTS_WITHIN: u32 = 3 * CELL as u32;
/// For how many steps a teleport can be seen.
pub const FLASH_STEPS: u32 = 20;

#[derive(Clone, Copy)]
enum Goal {
    Anywhere,
    Fixed(Spot),
    Player,
}

const TOP_LEFT: Goal = Goal::Fixed(Spot::of_cell(1, 1));
const TOP_RIGHT: Goal = Goal::Fixed(Spot::of_cell(COLUMNS - 2, 1));
const BOTTOM_LEFT: Goal = Goal::Fixed(Spot::of_cell(1, ROWS - 2));
const BOTTOM_RIGHT: Goal = Goal::Fixed(Spot::of_cell(COLUMNS - 2, ROWS - 2));

const ROUTES: [&[Goal]; 4] = [
    &[Goal::Player, Goal::Player, Goal::Anywhere],
    &[TOP_LEFT, TOP_RIGHT, BOTTOM_RIGHT, BOTTOM_LEFT],
    &[Goal::Anywhere],
    &[TOP_RIGHT, Goal::Player, BOTTOM_LEFT, Goal::Anywhere],
];

#[derive(Clone)]
pub struct Ghost {
    pub spot: Spot,
    /// The cell that it is moving into.
    next: Spot,
    pub heading: (i32, i32),
    /// How many ghosts the level had before it. That chooses its route and its colour.
    pub rank: usize,
    pub flash_left: u32,
    goals_taken: usize,
    goal: Spot,
    patience: u32,
    /// Of each cell, since it took this goal.
    visits: [u8; CELL_COUNT],
}

impl Ghost {
    pub fn new(spot: Spot, rank: usize) -> Ghost {
        let mut ghost = Ghost {
            spot,
            next: spot,
            heading: (0, 0),
            rank,
            flash_left: 0,
            goals_taken: 0,
            goal: spot,
            patience: 0,
            visits: [0; CELL_COUNT],
        };
        ghost.place(spot);
        ghost
    }

    /// From between two cells it makes for the nearer. Outside the maze it stays put.
    pub fn place(&mut self, spot: Spot) {
        (self.spot, self.heading) = (spot, (0, 0));
        self.next = spot.cell().map_or(spot, Spot::from_cell);
    }

    pub fn step(&mut self, maze: &Maze, player: Option<Spot>, random: &mut Random) {
        self.flash_left = self.flash_left.saturating_sub(1);
        if let Some(cell) = self.spot.cell().filter(|_| self.spot == self.next) {
            if let Some(landing) = self.teleport(maze, player, random) {
                self.flash_left = FLASH_STEPS;
                return self.place(landing);
            }
            self.follow_route(maze, player, random);
            self.visits[cell] += 1;
            let prey = player.filter(|&player| self.spot.is_within(SIGHT, player));
            self.turn_towards(prey.unwrap_or(self.goal), maze);
        }
        self.spot.x += (self.next.x - self.spot.x).clamp(-SPEED, SPEED);
        self.spot.y += (self.next.y - self.spot.y).clamp(-SPEED, SPEED);
    }

    fn teleport(&self, maze: &Maze, player: Option<Spot>, random: &mut Random) -> Option<Spot> {
        let player = player.filter(|&player| !self.spot.is_within(SIGHT, player))?;
        if maze.level < FIRST_LEVEL_THAT_TELEPORTS || random.below(TELEPORTS_ONCE_IN) != 0 {
            return None;
        }
        let mut landings = maze.open_cells.clone();
        landings.retain(|cell| cell.is_within(TELEPORTS_WITHIN, player));
        pick(random, &landings)
    }

    fn follow_route(&mut self, maze: &Maze, player: Option<Spot>, random: &mut Random) {
        if self.patience == 0 || self.spot.is_within(CELL as u32, self.goal) {
            let route = ROUTES[self.rank % ROUTES.len()];
            let goal = match route[self.goals_taken % route.len()] {
                Goal::Anywhere => pick(random, &maze.open_cells),
                Goal::Fixed(spot) => Some(spot),
                Goal::Player => player,
            };
            self.goal = goal.unwrap_or(self.spot);
            self.goals_taken += 1;
            (self.patience, self.visits) = (PATIENCE, [0; CELL_COUNT]);
        }
        self.patience -= 1;
    }

    fn turn_towards(&mut self, target: Spot, maze: &Maze) {
        let back = (-self.heading.0, -self.heading.1);
        let ways = [(0, -1), (-1, 0), (0, 1), (1, 0)].map(|(across, down)| {
            ((across, down), Spot { x: self.spot.x + across * CELL, y: self.spot.y + down * CELL })
        });
        let cost = |&(heading, next): &((i32, i32), Spot)| {
            let visits = next.cell().map(|cell| self.visits[cell]);
            (heading == back, visits, next.squared_distance(target))
        };
        if let Some(way) = ways.into_iter().filter(|way| maze.is_open(way.1)).min_by_key(cost) {
            (self.heading, self.next) = way;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A lattice of corridors that are open at the edges, with the player far from the ghost.
    fn wander(level: i32, rank: usize) -> Vec<Spot> {
        let is_wall = |cell: usize| cell % 25 % 3 != 1 && cell / 25 % 3 != 1;
        let maze = Maze::new(&std::array::from_fn(|cell| is_wall(cell).into()), level);
        let (mut ghost, mut random) = (Ghost::new(Spot::of_cell(1, 1), rank), Random::new(7));
        let steps = (0..30_000).map(|_| {
            ghost.step(&maze, Some(Spot::of_cell(22, 16)), &mut random);
            let Spot { x, y } = ghost.spot;
            assert!(maze.is_open(ghost.spot) && (x % CELL == 0 || y % CELL == 0), "{x}, {y}");
            ghost.spot
        });
        steps.collect()
    }

    fn jumps(path: &[Spot]) -> Vec<Spot> {
        path.windows(2).filter(|pair| !pair[0].is_within(2, pair[1])).map(|pair| pair[1]).collect()
    }

    #[test]
    fn every_route_keeps_to_the_corridors_and_finds_the_player() {
        for rank in 0..ROUTES.len() {
            let path = wander(1, rank);
            assert!(jumps(&path).is_empty() && path.contains(&Spot::of_cell(22, 16)));
        }
    }

    #[test]
    fn in_level_two_it_teleports_to_beside_the_player() {
        let landings = jumps(&wander(2, 1));
        assert!(!landings.is_empty());
        assert!(landings.iter().all(|spot| spot.is_within(90, Spot::of_cell(22, 16))));
    }
}
