# Each task is tested alone: the solution's routines stand in for the other five.

CELL = 30

# The tests bring their own maze. Pac-Man starts at (360, 540), and can leave by the
# top and bottom of column 3.
MAZE = [
    "###.#####################",
    "#.......#.......#.......#",
    "#.#.###.#.#####.#.#####.#",
    "#.#.....#.....#.........#",
    "#.#.#########.#########.#",
    "#...#.........#.........#",
    "###.#.#########.#######.#",
    "###.#...........#######.#",
    "###.###########.#######.#",
    ".........................",
    "###.########.##########.#",
    "###.########.##########.#",
    "#...####.........######.#",
    "#.#.####.#######.######.#",
    "#.#.####.........######.#",
    "#.#.########.##########.#",
    "#.#.########.##########.#",
    "#.#.########.##########.#",
    "#.......................#",
    "###.#####################",
]

def open_cells(maze):
    return [
        [column * CELL, row * CELL]
        for row in range(20)
        for column in range(25)
        if maze[row][column] == "."
    ]

def start(m, until = "game_loop", maze = MAZE, ghosts = 3):
    m.write("maze_bitmap", [int(cell == "#") for row in maze for cell in row.elems()])
    m.write("pacman_speed", 3)
    m.type(f"{ghosts}\n")
    m.run(until = until)

def places(m, kind):
    return [[object.x, object.y] for object in m.objects(kind)]

# Task 1

def check_points(m, maze = MAZE, base = 0):
    start(m, "init_game_level", maze)
    m.write("scorepoint_base", base)
    m.write("total_score", 0)
    m.call("initialize_score_points")
    cells = open_cells(maze)
    count = len(cells)
    expect(sorted(places(m, "point")), sorted(cells), "Each open cell needs one score point.")
    points = m.objects("point")
    values = [point.value for point in points]
    ids = [point.id for point in points]
    expect(ids, list(range(base, base + count)), "Ids count up from scorepoint_base.")
    expect(m.read("scorepoint_num"), count, "scorepoint_num is wrong.")
    expect(m.read("remaining_sp_num"), count, "remaining_sp_num is wrong.")
    words = [word for place in places(m, "point") for word in place]
    expect(m.read("scorepoint_locs", 2 * count), words, "scorepoint_locs is wrong.")
    expect(m.read("scorepoint_sv", count), values, "scorepoint_sv must hold what syscall 205 gave.")
    total = 0
    for value in values:
        total += value
    expect(m.read("total_score"), total, "total_score is wrong.")

test("task 1: a score point in every open cell", points = 15, routine = "initialize_score_points", script = check_points)

# Tasks 2 and 3. A move is (x, y, whether to check for walls, the y he should end at).

def check_moves(m, routine, moves, speed = 3):
    start(m)
    m.write("pacman_speed", speed)
    for x, y, check, new_y in moves:
        shown = places(m, "pacman")
        m.write("pacman_locs", [x, y])
        moved = m.call(routine, a0 = check, returns = ["v0"])
        expect(m.read("pacman_locs", 2, signed = True), [x, new_y], "pacman_locs is wrong.")
        expect(moved, int(new_y != y), "$v0 must be 1 if he moved, and 0 if not.")
        if moved:
            shown = [[x, new_y]]
        expect(places(m, "pacman"), shown, "Pac-Man is in the wrong place on the screen.")

def test_moves(name, routine, moves, points = 5, speed = 3):
    test(name, points = points, routine = routine, script = lambda m: check_moves(m, routine, moves, speed))

UP = "move_pacman_up"
test_moves("task 2: up, unless there is a wall", UP, [(360, 540, 1, 537), (360, 513, 1, 510), (330, 540, 1, 540), (330, 540, 0, 537)])
test_moves("task 2: out at the top", UP, [(90, 0, 1, -3), (90, -24, 0, -27), (90, -27, 0, 570)])

DOWN = "move_pacman_down"
test_moves("task 3: down, unless there is a wall", DOWN, [(360, 510, 1, 513), (360, 537, 1, 540), (360, 540, 1, 540), (360, 540, 0, 543)])
test_moves("task 3: out at the bottom", DOWN, [(90, 570, 1, 573), (90, 594, 0, 597), (90, 597, 0, 0)])

# Task 4. A rectangle is [left, top, right, bottom].

def rectangle(x, y, size = [30, 30]):
    return [x, y, x + size[0] - 1, y + size[1] - 1]

def shared_pixels(a, b):
    width = min(a[2], b[2]) - max(a[0], b[0]) + 1
    height = min(a[3], b[3]) - max(a[1], b[1]) + 1
    return max(width, 0) * max(height, 0)

def check_rectangles(m, pairs):
    for a, b in pairs:
        shared = shared_pixels(a, b)
        result = m.call("check_intersection", stack = a + b, returns = ["v0"])
        expect(result, int(shared > 0), f"A is {a} and B is {b}. Pixels that are in both: {shared}.")

def test_offsets(name, offsets):
    pairs = [(rectangle(450, 300), rectangle(450 + x, 300 + y)) for x, y in offsets]
    test(name, points = 5, routine = "check_intersection", script = lambda m: check_rectangles(m, pairs))

test_offsets("task 4: overlapping and apart", [(0, 0), (24, -18), (-10, 10), (90, 0), (-90, 0), (0, 90), (0, -90)])
test_offsets("task 4: to the pixel", [(29, 0), (30, 0), (0, 29), (0, 30), (-29, 0), (-30, 0), (0, -29), (0, -30)])

# Task 5

def check_bites(m, bites):
    """Each bite is a place to put Pac-Man, in a game that has just started."""
    expect(len(m.objects("point")), len(open_cells(MAZE)), "The game has too few score points.")
    m.write("game_score", 100)
    score = 100
    remaining = m.read("remaining_sp_num")
    for x, y in bites:
        pacman = rectangle(x, y, m.read("pacman_size", 2))
        size = m.read("scorepoint_size", 2)
        points = m.objects("point")
        touched = [it for it in points if shared_pixels(pacman, rectangle(it.x, it.y, size))]
        m.write("pacman_locs", [x, y])
        m.call("check_scorepoint_collisions")
        eaten = [now.id for was, now in zip(points, m.objects("point")) if now.x != was.x]
        expect(eaten, [it.id for it in touched[:1]], "These are the ids of the points that were eaten.")
        if touched:
            score += touched[0].value
            remaining -= 1
            expect(m.objects("score")[0].value, score, "The score on the screen is wrong.")
        expect(m.read("game_score"), score, "game_score is wrong.")
        expect(m.read("remaining_sp_num"), remaining, "remaining_sp_num is wrong.")
    expect(m.calls("check_intersection") > 0, True, "It must call check_intersection.")

def check_eating(m):
    start(m)
    check_bites(m, [(360, 540), (360, 540), (363, 540), (45, 270), (45, 270), (45, 270), (90, -27), (90, 570)])

test("task 5: eats one point at a time", points = 15, routine = "check_scorepoint_collisions", script = check_eating)

# Task 6

def check_near_ghosts(m, offsets):
    ghosts = [rectangle(x, y, m.read("ghost_size", 2)) for x, y in places(m, "ghost")]
    expect(len(ghosts) > 1, True, "The game has too few ghosts.")
    for ghost in ghosts:
        for x, y in offsets:
            pacman = rectangle(ghost[0] + x, ghost[1] + y, m.read("pacman_size", 2))
            m.write("pacman_locs", pacman[:2])
            caught = any([shared_pixels(pacman, other) for other in ghosts])
            result = m.call("check_ghost_collisions", returns = ["v0"])
            expect(result, int(caught), f"Pac-Man is at {pacman}, and the ghosts are at {ghosts}.")
    expect(m.calls("check_intersection") > 0, True, "It must call check_intersection.")

def check_catching(m):
    start(m)
    check_near_ghosts(m, [(0, 0), (15, -15), (-20, 5), (45, 0), (0, -45)])

test("task 6: any ghost catches him", points = 10, routine = "check_ghost_collisions", script = check_catching)
