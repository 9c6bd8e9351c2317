# Plays the maze. Unless it is given no maze, each function expects race.dta.

START, GOAL = 15 * 80 + 26, 7 * 80 + 52
ENDPOS, DECPOS, VISPOS, FINPOS = 1, 3, 4, 5
BLACK, BLUE, GREEN, RED = 0x000000, 0x0000AA, 0x00AA00, 0xAA0000
GRAY, BRIGHT_RED = 0x555555, 0xFF5555

def press(m, keys):
    for key in keys.split():
        m.press(key)
        m.run()

def expect_mouse(m, cell, look):
    expect(m.read("_POS"), cell)
    expect(m.text()[cell // 80][cell % 80], look)

def no_delay(m):
    m.run()
    m.write("mazedelay", 0)

def walk_the_map(m):
    m.run()
    expect_mouse(m, START, "▲")
    expect(m.text()[7][50:54], "  E█")
    press(m, "down left up")
    expect_mouse(m, START, "◄")
    press(m, "right up up up up right")
    expect_mouse(m, START - 320, "►")
    press(m, "up")
    expect_mouse(m, START - 319, "►")
    expect(m.text()[11][26], "+")
    press(m, "down")
    for state in [VISPOS, FINPOS, DECPOS]:
        press(m, "v")
        expect(m.read("_MAZE+%d" % (START - 320)), state)
    m.press("Q")
    expect(m.run(), "exited")

def walk_in_3d(m):
    m.run()
    press(m, "g up up up")
    # The next cell is a decision point, with an opening on its right.
    for x, y, colour in [
        (0, 0, RED), (1, 0, RED), (2, 0, BLUE), (317, 0, BLUE), (318, 0, RED),
        (49, 24, RED), (50, 24, BLUE), (270, 24, BLUE), (270, 25, BRIGHT_RED), (299, 134, BRIGHT_RED),
        (123, 80, RED), (124, 80, BRIGHT_RED), (195, 97, BRIGHT_RED), (160, 98, GRAY),
        (89, 142, GRAY), (90, 142, BLUE), (229, 142, BLUE), (230, 142, GRAY),
        (160, 134, GRAY), (160, 135, BLUE), (160, 149, BLUE), (160, 150, GRAY), (161, 135, GRAY),
        (160, 159, GRAY), (160, 160, BLACK),
    ]:
        expect(m.pixel(x, y), colour, f"at ({x}, {y})")
    press(m, "up v")
    expect(m.pixel(160, 155), GREEN)
    view = m.screen()
    press(m, "m 1 + -")
    expect(m.screen(), view, "The map's labels should stay off the view.")
    press(m, "t")
    expect_mouse(m, START - 320, "▲")

def use_each_mode(m):
    m.run()
    press(m, "m 1 + +")
    expect(m.text()[0].replace("█", "").split(), ["TURBO", "RATE:", "18"])
    press(m, "- " * 20 + "up")
    expect(m.read("mazedelay"), 0)
    expect_mouse(m, START - 320, "▲")
    press(m, "m 2 up")
    expect_mouse(m, 9 * 80 + 36, "►")
    press(m, "m 3 up")
    expect_mouse(m, GOAL, "►")
    press(m, "m 0 down")
    expect_mouse(m, GOAL - 1, "►")

def stop_the_search(m):
    m.run()
    press(m, "g m 3")
    m.press("up")
    m.run(ms = 1000)
    press(m, "q")
    stopped = m.read("_POS")
    expect(stopped in [START, GOAL], False)
    expect(m.run(ms = 1000), "waiting", "The key should only stop the mouse.")
    expect(m.read("_POS"), stopped)
    no_delay(m)
    press(m, "up")
    expect(m.read("_POS"), GOAL)

def solve(m):
    no_delay(m)
    press(m, "m 3 up")
    maze = m.read("_MAZE", 1840)
    expect(maze[m.read("_POS")], ENDPOS)
    expect(VISPOS in maze and FINPOS in maze, True)

def give_up(m):
    no_delay(m)
    press(m, "m 3 up")
    expect(m.read("_POS"), START)
    expect([cell for cell in m.read("_MAZE", 1840) if cell in [DECPOS, VISPOS]], [])

def see_the_shapes(m):
    m.run()
    expect([m.pixel(x, 30) for x in [39, 40, 140, 279, 280]], [GREEN, BLACK, RED, BLACK, BLUE])
    m.press("space")
    expect(m.run(), "exited")

def be_refused(m):
    expect(m.run(), "exited")
    expect(m.reg("al"), 1)
