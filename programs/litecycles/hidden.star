# The cases that are easy to forget.

def check_draws(m):
    put(m, gameSpeed = 8)
    vectors = open_game(m)
    start_round(m)
    expect_pace(m)
    m.run(until = "DrawCycles")
    draws = [("BothCrashedMsg", (1, 30, LEFT), (78, 30, RIGHT)), ("CollidedMsg", (40, 30, RIGHT), (42, 30, LEFT))]
    for round, (news, p1, p2) in enumerate(draws, 1):
        expect_variables(m, round = round, p1Score = 0, p2Score = 0)
        if round == 1:
            m.press("space")  # too early to start the next round
            m.run(until = "DrawCycles")
        end_round(m, p1, p2)
        expect_shown(m, message(m, "p1Name", "AndMsg", "p2Name", news))
        start_round(m)
    expect_status(m, 3, 0, 0)
    end_round(m, *draws[0][1:])
    quit(m, vectors)

def check_long_game(m):
    set_up(m)
    m.write("p1Name", "Ada     ")
    m.write("p2Name", "Grace H.")
    draw_screen(m, 10, 9, 0)
    draw_screen(m, 412, 107, 300)

def check_close_calls(m):
    set_up(m)
    step(m, (2, 1, LEFT), (77, 47, RIGHT), [0])  # into the corners
    step(m, (10, 20, UP), (11, 20, UP), [0])  # side by side
    step(m, (10, 20, RIGHT), (11, 30, UP), [0])  # into one column
    for wall in [P1WALL, P2WALL]:
        step(m, (10, 20, UP), (60, 40, UP), [1], {(10, 19): wall})
        step(m, (10, 20, UP), (60, 40, LEFT), [2], {(59, 40): wall})
    step(m, (10, 20, RIGHT), (11, 20, LEFT), [3])  # each into the other's wall
    step(m, (10, 20, RIGHT), (11, 20, RIGHT), [1])
    step(m, (70, 44, DOWN), (71, 45, LEFT), COLLIDED)

def check_key_releases(m):
    set_up(m)
    m.call("InstKey")
    for key, variable, pressed, since in [("a", "p1KeyDir", LEFT, DOWN), ("keypad6", "p2KeyDir", RIGHT, DOWN), ("space", "spcPressed", 1, 0)]:
        expect_key(m, "down", key, **{variable: pressed})
        m.write(variable, since)
        expect_key(m, "up", key)
    for _ in range(2):  # the second press must leave it 1
        expect_key(m, "press", "space", spcPressed = 1)
    for key in ["q", "e", "f", "1", "enter", "keypad5"]:
        expect_key(m, "press", key)

mark("GameMain", 2, check_draws, "draws")
mark("DrawScreen", 2, check_long_game, "a long game")
mark("DrawCycles", 2, check_close_calls, "close calls")
mark("MyKeyHandler", 0.5, check_key_releases, "releases and other keys", needs = "MyKeyHandler")
