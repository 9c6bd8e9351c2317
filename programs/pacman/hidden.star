# Edges, and values other than the usual ones. The helpers are in tests.star.

def check_other_maze(m):
    # Its first and last cells are open.
    maze = ["." * 25] + ["#.#.#" * 5] * 18 + ["#" * 24 + "."]
    check_points(m, maze, base = 40)

test("task 1: another maze, and other ids", points = 5, routine = "initialize_score_points", script = check_other_maze)

test_moves("task 2: at another speed", UP, [(90, 32, 7, 27), (330, 364, 1, 364), (330, 365, 1, 360), (90, -24, 1, -29), (90, -25, 1, 570)], speed = 5)
test_moves("task 3: at another speed", DOWN, [(90, 32, 7, 37), (360, 536, 1, 536), (360, 535, 1, 540), (90, 594, 1, 599), (90, 595, 1, 0)], speed = 5)

def any_rectangle():
    return rectangle(randint(-12, 6), randint(-12, 6), [randint(1, 14), randint(1, 14)])

def check_any_rectangles(m):
    inside = ([0, 0, 99, 99], [40, 40, 49, 49])
    crossed = ([-50, -2, 50, 2], [-2, -50, 2, 50])
    pairs = [inside, reversed(inside), crossed]
    check_rectangles(m, pairs + [(any_rectangle(), any_rectangle()) for _ in range(200)])

test("task 4: any shapes, anywhere", points = 5, routine = "check_intersection", script = check_any_rectangles)

def check_eating_to_the_pixel(m):
    start(m)
    m.write("pacman_size", [20, 26])
    m.write("scorepoint_size", [10, 4])
    # Just missing and then just touching a point, from each side.
    check_bites(m, [(70, 210), (71, 210), (100, 240), (99, 240), (420, 214), (420, 213), (450, 514), (450, 515)])

test("task 5: to the pixel, at other sizes", points = 5, routine = "check_scorepoint_collisions", script = check_eating_to_the_pixel)

def check_catching_to_the_pixel(m):
    m.write("ghost_base", 7)
    start(m, ghosts = 5)
    m.write("pacman_size", [20, 26])
    m.write("ghost_size", [28, 12])
    check_near_ghosts(m, [(-20, 0), (-19, 0), (28, 0), (27, 0), (0, -26), (0, -25), (0, 12), (0, 11)])

test("task 6: to the pixel, with other sizes and ids", points = 5, routine = "check_ghost_collisions", script = check_catching_to_the_pixel)
