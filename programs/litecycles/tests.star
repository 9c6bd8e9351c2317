# Each routine is marked alone, with the solution's standing in for the others.

WIDTH, HEIGHT = 80, 49
UP, DOWN, LEFT, RIGHT = range(4)
DIRECTIONS = ["UP", "DOWN", "LEFT", "RIGHT"]
STEPS = [-WIDTH, WIDTH, -1, 1]
BEHIND = [DOWN, UP, RIGHT, LEFT]
GRIDSPACE, P1WALL, P2WALL, GRIDWALL = range(4)
TEXTATTR, GRIDATTR = 0x02, 0x01
P1_CELL, P2_CELL, CRASH_CELL, BLANK_CELL = 0x79DB, 0x74DB, 0x0E0F, 0x0720
SCREEN = "0B800h:0"
TIMER, KEYBOARD = 8, 9
SLOW, FAST = 18.2, 72.8

EDGE_ROW = [GRIDWALL] * WIDTH
EMPTY_GRID = EDGE_ROW + ([GRIDWALL] + [GRIDSPACE] * (WIDTH - 2) + [GRIDWALL]) * (HEIGHT - 2) + EDGE_ROW

# A rider is its x, y and direction.
RIDER_VARIABLES = ["p1X", "p1Y", "p1Dir", "p2X", "p2Y", "p2Dir"]
STARTS = [
    ((9, 45, UP), (70, 45, UP)),
    ((29, 30, RIGHT), (50, 40, LEFT)),
    ((4, 45, RIGHT), (75, 35, UP)),
    ((35, 25, LEFT), (45, 26, RIGHT)),
]

def mark(routine, points, script, part = None, **settings):
    """Declares a test of one routine."""
    is_early = routine in ["GameMain", "DrawScreen", "ResetGrid", "SetPlayerPos", "SetGameSpeed", "P1Control", "P2Control"]
    name = routine + ": " + part if part else routine
    group = "checkpoint1" if is_early else "checkpoint2"
    test(name, points = points, routine = routine, script = script, group = group, **settings)

def set_up(m):
    """Lets the main program set DS and the screen's mode."""
    m.run(until = "GameMain")

def put(m, **variables):
    for name, value in variables.items():
        m.write(name, value)

def put_riders(m, p1, p2):
    for name, value in zip(RIDER_VARIABLES, p1 + p2):
        m.write(name, value)

def expect_variables(m, **variables):
    for name, value in variables.items():
        expect(m.read(name), value, name + " is wrong.")

def cell_of(rider):
    return rider[1] * WIDTH + rider[0]

def place(cell):
    return "(%d, %d)" % (cell % WIDTH, cell // WIDTH)

def expect_cells(actual, expected, what):
    if actual != expected:
        cell = [own == right for own, right in zip(actual, expected)].index(False)
        expect(actual[cell], expected[cell], "%s is wrong at %s." % (what, place(cell)))

def expect_grid(m, grid):
    expect_cells(m.read("grid", len(grid)), grid, "grid")

def words(text):
    return " ".join(text.split())

def message(m, *names):
    return words("".join([m.string(name, end = "$") for name in names]))

def expect_status(m, round, p1_score, p2_score):
    parts = [("RoundInfoMsg", round), ("p1Name", p1_score), ("p2Name", p2_score)]
    line = " ".join(["%s %d" % (message(m, name), number) for name, number in parts])
    shown = words(m.text()[HEIGHT])
    if shown.replace(" ", "").replace(":", "") != line.replace(" ", "").replace(":", ""):
        expect(shown, line, "The status line is wrong. Its spacing does not matter.")

# ---- The arena

def check_reset_grid(m):
    set_up(m)
    for junk in [P1WALL, GRIDSPACE]:
        m.write("grid", [junk] * len(EMPTY_GRID))
        put(m, p1X = 77, p1Y = 77)  # they follow grid
        m.call("ResetGrid", changes = "grid")
        expect_grid(m, EMPTY_GRID)

# The corners that go with double lines, and with single ones.
CORNERS = {(0xCD, 0xBA): [0xC9, 0xBB, 0xC8, 0xBC], (0xC4, 0xB3): [0xDA, 0xBF, 0xC0, 0xD9]}
BLANKS = [0x00, 0x20, 0xFF]

def telling_cells(cells):
    """All of the arena, except where a row only repeats the one above it."""
    is_new = lambda start: start in [0, WIDTH, len(EMPTY_GRID) - WIDTH] or cells[start:start + WIDTH] != cells[start - WIDTH:start]
    return [cell for start in range(0, len(EMPTY_GRID), WIDTH) if is_new(start) for cell in range(start, start + WIDTH)]

def expect_arena(cells):
    """Any symbols will do for the frame, so long as they join up."""
    across, down = cells[1] & 0xFF, cells[WIDTH] & 0xFF
    corners = [0, WIDTH - 1, len(EMPTY_GRID) - WIDTH, len(EMPTY_GRID) - 1]
    frame = dict(zip(corners, CORNERS.get((across, down), [cells[corner] & 0xFF for corner in corners])))
    for cell in telling_cells(cells):
        is_blank = cells[cell] & 0xFF in BLANKS
        if EMPTY_GRID[cell] == GRIDSPACE:
            if not is_blank or cells[cell] >> 12:
                fail("The screen should be blank at %s, but holds %Xh." % (place(cell), cells[cell]))
        elif is_blank:
            fail("The frame has a gap at %s." % place(cell))
        else:
            symbol = frame.get(cell, down if cell % WIDTH in [0, WIDTH - 1] else across)
            if cells[cell] != GRIDATTR << 8 | symbol:
                expect(cells[cell], GRIDATTR << 8 | symbol, "The frame is wrong at %s." % place(cell))

def draw_screen(m, round, p1_score, p2_score):
    m.write("grid", EMPTY_GRID)
    m.write(SCREEN, [P1_CELL] * len(EMPTY_GRID), size = 2)
    put(m, round = round, p1Score = p1_score, p2Score = p2_score)
    m.call("DrawScreen", changes = "pbuf")
    cells = m.read(SCREEN, WIDTH * (HEIGHT + 1), size = 2)
    expect_arena(cells)
    expect_status(m, round, p1_score, p2_score)
    for cell in cells[len(EMPTY_GRID):]:
        if cell & 0xFF not in BLANKS:
            expect(cell >> 8, TEXTATTR, "The status line should be in TEXTATTR.")

def check_draw_screen(m):
    set_up(m)
    draw_screen(m, 1, 0, 0)
    draw_screen(m, 8, 2, 5)

def check_set_player_pos(m):
    set_up(m)
    for state, (p1, p2) in enumerate(STARTS):
        directions = ["p1Dir", "p1KeyDir", "p2Dir", "p2KeyDir"]
        put(m, **{name: DOWN for name in RIDER_VARIABLES + directions})
        put(m, playerPosState = state)
        m.call("SetPlayerPos", changes = RIDER_VARIABLES + directions + ["playerPosState"])
        expect_variables(m, **dict(zip(RIDER_VARIABLES, p1 + p2)))
        expect_variables(m, p1KeyDir = p1[2], p2KeyDir = p2[2], playerPosState = (state + 1) % 4)

def faster(speed):
    return max(speed * 15 // 16, 1)

def check_set_game_speed(m):
    set_up(m)
    for speed in range(24, 0, -1):
        put(m, gameSpeed = speed)
        m.call("SetGameSpeed", changes = "gameSpeed")
        expect_variables(m, gameSpeed = faster(speed))

def step(m, p1, p2, answers, walls = {}):
    """`answers` are the right values of AL, and `walls` gives what grid has at some x and y."""
    grid, screen = list(EMPTY_GRID), [BLANK_CELL] * len(EMPTY_GRID)
    for rider, wall in [(p1, P1WALL), (p2, P2WALL)] + walls.items():
        grid[cell_of(rider)] = wall
    m.write("grid", grid)
    m.write(SCREEN, screen, size = 2)
    put_riders(m, p1, p2)
    answer = m.call("DrawCycles", returns = "al", changes = ["grid", "p1X", "p1Y", "p2X", "p2Y"])
    if answer not in answers:
        expect(answer, answers[-1], "AL does not say who crashed.")

    drawn = m.read(SCREEN, len(screen), size = 2)
    ends = [cell_of(rider) + STEPS[rider[2]] for rider in [p1, p2]]
    for end, name, wall, look in zip(ends, ["p1", "p2"], [P1WALL, P2WALL], [P1_CELL, P2_CELL]):
        if answer == 0:
            expect_variables(m, **{name + "X": end % WIDTH, name + "Y": end // WIDTH})
            grid[end], screen[end] = wall, look
        elif grid[end] != GRIDSPACE or ends[0] == ends[1]:
            screen[end] = CRASH_CELL
        elif drawn[end] == look:  # the survivor may be drawn, or not
            screen[end] = look
    expect_cells(drawn, screen, "The screen")
    if answer == 0:
        expect_grid(m, grid)

COLLIDED = [4, 5, 6, 7]

def check_moves(m):
    set_up(m)
    for way in range(4):
        step(m, (10, 20, way), (60, 40, (way + 1) % 4), [0])

def check_crashes(m):
    set_up(m)
    step(m, (1, 20, LEFT), (60, 40, UP), [1])
    step(m, (10, 20, LEFT), (60, 47, DOWN), [2])
    step(m, (10, 1, UP), (78, 40, RIGHT), [3])
    step(m, (10, 20, RIGHT), (12, 20, LEFT), COLLIDED)

# ---- The controls

def own_ai(m):
    """The name of the hand-in's AI, or None. Its helpers' names may start with AI too."""
    calls = m.routines()
    names = [name for name in calls if name.upper().startswith("AI") and name.upper() != "AI291"]

    def doubt(name):
        callers = [other.upper() for other in calls if name in calls[other] and other != name]
        controls = [other for other in callers if other in ["P1CONTROL", "P2CONTROL"]]
        is_user_name = name.startswith("AI") and name[2:].isalnum() and name[2:].islower()
        return (not controls and len(callers) > 0, not is_user_name, not controls)

    return min(names, key = doubt) if names else None

def replace_with_spy(m, routines):
    """Has them note DX, CX, SI and BX in four words, and answer with a fifth. Gives their address."""
    notes = m.spare([0] * 5)
    code = []
    for index, register in enumerate([0x16, 0x0E, 0x36, 0x1E]):
        code += [0x2E, 0x89, register] + low_and_high(notes + 2 * index)  # mov cs:[note], register
    spy = m.spare(code + [0x2E, 0xA0] + low_and_high(notes + 8) + [0xC3], size = 1)  # mov al, cs:[answer]; ret
    here = m.reg("pc")
    for routine in routines:
        m.set(pc = routine)
        entry = m.reg("pc") & 0xFFFF
        m.write("cs:%d" % entry, [0xE9] + low_and_high(spy - entry - 3), size = 1)  # jmp spy
    m.set(pc = here)
    return notes

def low_and_high(word):
    return [word & 0xFF, word >> 8 & 0xFF]

def check_control(m, player):
    """The direction may come from the keys, from an AI that is properly asked, or from logic of its own."""
    set_up(m)
    me, other = ("p1", "p2") if player == 1 else ("p2", "p1")
    notes = replace_with_spy(m, [ai for ai in ["AI291", own_ai(m)] if ai])
    mine, theirs = (20, 30), (61, 12)
    off_key, off_exit = [], []
    for last in range(4):
        ways = [way for way in range(4) if way != BEHIND[last]]
        for key, exit in zip(ways, ways[1:] + ways[:1]):
            grid = list(EMPTY_GRID)
            for offset in [0] + [STEPS[way] for way in range(4) if way != exit]:
                grid[cell_of(mine) + offset] = player
            m.write("grid", grid)
            m.write(notes, [0, 0, 0, 0, exit])
            put(m, **{other + "X": theirs[0], other + "Y": theirs[1], other + "Dir": BEHIND[last], other + "KeyDir": BEHIND[last]})
            put(m, **{me + "X": mine[0], me + "Y": mine[1], me + "Dir": last, me + "KeyDir": key})
            m.call(me + "Control", dh = mine[0], dl = mine[1], ch = theirs[0], cl = theirs[1], si = "grid", changes = [me + "Dir", me + "KeyDir"])

            chosen, (dx, cx, si, bx) = m.read(me + "Dir"), m.read(notes, 4)
            if dx or cx or si or bx:
                given = dict(dh = dx >> 8, dl = dx & 0xFF, ch = cx >> 8, cl = cx & 0xFF, si = si, bl = bx & 0xFF)
                right = dict(dh = mine[0], dl = mine[1], ch = theirs[0], cl = theirs[1], si = m.symbol("grid"), bl = last)
                expect(given, right, "The AI was called with the wrong registers.")
                expect(chosen, exit, "%sDir should be what the AI answered in AL." % me)
            case = "With %sDir %s, %sKeyDir %s and the only way out %s, it chose %s."
            case = case % (me, DIRECTIONS[last], me, DIRECTIONS[key], DIRECTIONS[exit], DIRECTIONS[chosen] if chosen < 4 else chosen)
            off_key += [case] if chosen != key else []
            off_exit += [case] if chosen != exit else []
    if off_key and off_exit:
        nearest = min(off_key, off_exit, key = len)
        fail("%sDir should always follow either %sKeyDir or an AI.\n%s" % (me, me, nearest[0]))

# ---- Interrupts

KEY_VARIABLES = ["escPressed", "spcPressed", "p1KeyDir", "p2KeyDir"]

# What another program might have in its registers when an interrupt comes.
BYSTANDER = dict(ax = 0x1A2B, bx = 0x3C4D, cx = 0x5E6F, dx = 0x7081, si = 0x92A3, di = 0xB4C5, bp = 0xD6E7, ds = 0x7000, es = 0x8000, cf = 1, zf = 1, sf = 1)

def interrupt(m, ms):
    """Lets handlers run. They must end their interrupts, and leave no trace in the registers."""
    ours = {name: m.reg(name) for name in BYSTANDER}
    before = dict(BYSTANDER, sp = m.reg("sp"))
    m.set(**before)
    m.wait(ms)
    expect(m.in_service(), [], "This IRQ was never ended. A handler must send 20h to port 20h.")
    for name, value in before.items():
        expect(m.reg(name), value, "An interrupt handler changed %s." % name.upper())
    m.set(**ours)

def call_with_interrupts_on(m, routine, changes):
    m.call(routine, changes = changes + ["timerCount"])
    expect(m.reg("if"), 1, routine + " left interrupts disabled.")

def install(m, routine, vector, saved_in):
    """Gives the old vector."""
    old = m.vector(vector)
    call_with_interrupts_on(m, routine, [saved_in] + KEY_VARIABLES)
    if m.vector(vector) == old:
        fail("%s did not change vector %d." % (routine, vector))
    expect(m.read(saved_in, 2, size = 2), [old & 0xFFFF, old >> 16], saved_in + " should hold the old vector: offset, then segment.")
    return old

def expect_rate(m, rate):
    expect(m.timer_rate(), rate, "The timer should tick this many times a second.", tolerance = rate / 60)

def expect_ticks(m, seconds):
    put(m, timerCount = 0)
    interrupt(m, 1000 * seconds)
    expect(m.read("timerCount"), int(FAST * seconds), "timerCount is wrong after %d s." % seconds, tolerance = 2 * seconds)

def check_inst_timer(m):
    set_up(m)
    install(m, "InstTimer", TIMER, "oldTimerV")
    expect_rate(m, FAST)
    expect_ticks(m, 1)

def check_de_inst_timer(m):
    set_up(m)
    old = install(m, "InstTimer", TIMER, "oldTimerV")
    m.wait(100)
    call_with_interrupts_on(m, "DeInstTimer", ["oldTimerV"])
    expect(m.vector(TIMER), old, "Vector 8 was not put back.")
    expect_rate(m, SLOW)

def check_timer_handler(m):
    set_up(m)
    m.call("InstTimer")
    clock = m.read("40h:6Ch", size = 4)
    for _ in range(20):  # one tick at a time, since a second slip may undo the first
        interrupt(m, 1000 / FAST)
    expect_ticks(m, 3)
    passed_on = m.read("40h:6Ch", size = 4) - clock
    expect(passed_on, int((20 + 3 * FAST) / 4), "The old handler should get every fourth tick.", tolerance = 2)

STROKES = {"press": "was pressed", "down": "went down", "up": "came up"}

def expect_key(m, stroke, key, **changed):
    """The handler's other variables must stay as they were."""
    after = dict({name: m.read(name) for name in KEY_VARIABLES}, **changed)
    getattr(m, stroke)(key)
    interrupt(m, 100)
    for name, value in after.items():
        expect(m.read(name), value, "%s is wrong after the key %r %s." % (name, key, STROKES[stroke]))

def check_inst_key(m):
    set_up(m)
    install(m, "InstKey", KEYBOARD, "oldKeyV")
    expect_key(m, "press", "space", spcPressed = 1)

def check_de_inst_key(m):
    set_up(m)
    old = install(m, "InstKey", KEYBOARD, "oldKeyV")
    call_with_interrupts_on(m, "DeInstKey", ["oldKeyV"])
    expect(m.vector(KEYBOARD), old, "Vector 9 was not put back.")

def check_key_handler(m):
    set_up(m)
    m.call("InstKey")
    put(m, escPressed = 0, spcPressed = 0, p1KeyDir = RIGHT, p2KeyDir = RIGHT)
    for way, (p1_key, p2_key) in enumerate(zip("wsad".elems(), "8246".elems())):
        expect_key(m, "press", p1_key, p1KeyDir = way)
        expect_key(m, "press", "keypad" + p2_key, p2KeyDir = way)
    expect_key(m, "press", "x")
    expect_key(m, "press", "space", spcPressed = 1)
    expect_key(m, "press", "escape", escPressed = 1)

# ---- The whole game

def open_game(m):
    """Runs to the wait for the first round, and gives the vectors as they were."""
    vectors = [m.vector(TIMER), m.vector(KEYBOARD)]
    expect(m.run(ms = 300), "paused", "The game should be waiting for the space bar.")
    return vectors

def start_round(m):
    """Runs as far as the round's first call of DrawCycles."""
    m.press("space")
    m.run(until = "DrawCycles")

def end_round(m, p1, p2):
    """From a call of DrawCycles, has the riders make this last step."""
    put_riders(m, p1, p2)
    expect(m.run(ms = 700), "paused", "The game should go on after a crash.")

def quit(m, vectors):
    m.press("escape")
    expect(m.run(ms = 600), "exited", "Esc should end the game.")
    expect([m.vector(TIMER), m.vector(KEYBOARD)], vectors, "Vectors 8 and 9 must be put back before the game ends.")
    expect_rate(m, SLOW)

def expect_shown(m, text):
    rows = [words(row) for row in m.text()]
    if not [row for row in rows if text in row]:
        fail("The screen should say: %s\nIt says: %s" % (text, " / ".join([row for row in rows if [c for c in row.elems() if c.isalpha()]])))

def expect_pace(m):
    """From a call of DrawCycles, with player 1 riding up."""
    speed, row = m.read("gameSpeed"), m.read("p1Y")
    m.run(ms = 10.5 * speed * 1000 / FAST)
    expect(row - m.read("p1Y"), 11, "A step should take gameSpeed ticks. This many were due.", tolerance = 1)

def check_opening(m):
    vectors = open_game(m)
    lines = [words(line) for line in m.string("StartMsg", end = "$").splitlines()]
    for line in [line for line in lines if line and len(line) <= WIDTH]:
        expect_shown(m, line)
    expect_rate(m, FAST)
    quit(m, vectors)

def check_riding(m):
    vectors = open_game(m)
    start_round(m)
    expect_variables(m, **dict(zip(RIDER_VARIABLES, STARTS[0][0] + STARTS[0][1])))
    expect_status(m, 1, 0, 0)
    expect_pace(m)
    m.press("d")
    m.run(ms = 800)
    expect_variables(m, p1Dir = RIGHT)
    for me, other in [("p1", "p2"), ("p2", "p1")]:
        m.run(until = me + "Control")
        right = dict(dh = m.read(me + "X"), dl = m.read(me + "Y"), ch = m.read(other + "X"), cl = m.read(other + "Y"), si = m.symbol("grid"))
        expect({name: m.reg(name) for name in right}, right, "%sControl was called with the wrong registers." % me.upper())
    quit(m, vectors)

def check_winning(m):
    vectors = open_game(m)
    start_round(m)
    safe, doomed = (40, 40, UP), (1, 30, LEFT)
    for round, riders, loser, winner, scores in [(2, (doomed, safe), "p1", "p2", (0, 1)), (3, (safe, doomed), "p2", "p1", (1, 1))]:
        speed = m.read("gameSpeed")
        end_round(m, *riders)
        expect_shown(m, message(m, loser + "Name", "CrashedMsg"))
        expect_shown(m, message(m, winner + "Name", "WonRoundMsg"))
        expect_shown(m, message(m, "SpaceMsg"))
        m.write("grid+%d" % cell_of(safe), P1WALL)
        start_round(m)
        expect_variables(m, round = round, p1Score = scores[0], p2Score = scores[1], gameSpeed = faster(speed))
        expect_variables(m, **dict(zip(RIDER_VARIABLES, STARTS[round - 1][0] + STARTS[round - 1][1])))
        expect(m.read("grid+%d" % cell_of(safe)), GRIDSPACE, "The last round's walls are still in grid.")
        expect_status(m, round, *scores)
    quit(m, vectors)

# ---- The match

def seeded_rider(left):
    return (randint(left, left + 30), randint(5, HEIGHT - 6), randint(UP, RIGHT))

# Each is played twice, once from either side.
MATCH_STARTS = STARTS + [(seeded_rider(5), seeded_rider(44)) for _ in range(8)]

def play_round(m, ais, riders):
    """Referees one round between two AIs, and gives whether each crashed."""
    grid, address = list(EMPTY_GRID), m.symbol("grid")
    m.write("grid", grid)
    for move in range(len(grid)):
        put_riders(m, *riders)
        checks = {} if move % 100 else {"changes": []}  # which is slow
        moved = []
        for ai, me, other in zip(ais, riders, reversed(riders)):
            way = m.call(ai, dh = me[0], dl = me[1], bl = me[2], ch = other[0], cl = other[1], si = address, returns = "al", **checks)
            if way > RIGHT:
                fail("%s answered %d, which is not a direction." % (ai, way))
            cell = cell_of(me) + STEPS[way]
            moved.append((cell % WIDTH, cell // WIDTH, way))
        riders, cells = moved, [cell_of(rider) for rider in moved]
        crashes = [grid[cell] != GRIDSPACE or cells[0] == cells[1] for cell in cells]
        if any(crashes):
            expect_cells(m.read("grid", len(grid)), grid, "An AI must leave grid alone, but it")
            return crashes
        for cell, wall in zip(cells, [P1WALL, P2WALL]):
            grid[cell] = wall
            m.write(address + cell, wall, size = 1)

def check_ai(m):
    ai = own_ai(m)
    if not ai:
        fail("There is no AI. It should be a PROC named AI and then your user name, such as AIjessica.")
    rounds = [(riders, side) for riders in MATCH_STARTS for side in [0, 1]]
    needed, tally = (len(rounds) * 2 + 2) // 3, {"won": 0, "lost": 0, "drew": 0}
    for round, (riders, side) in enumerate(rounds, 1):
        put(m, round = round)
        crashes = play_round(m, ["AI291", ai] if side else [ai, "AI291"], riders)
        tally["drew" if all(crashes) else "lost" if crashes[side] else "won"] += 1
        if tally["won"] == needed or round - tally["won"] > len(rounds) - needed:
            break
    print("Against AI291, {} won {won}, lost {lost} and drew {drew}.".format(ai, **tally))
    if tally["won"] < needed:
        score(0, "It must win %d rounds of %d." % (needed, len(rounds)))

mark("GameMain", 2, check_opening, "opening")
mark("GameMain", 2, check_riding, "riding")
mark("GameMain", 2, check_winning, "winning")
mark("DrawScreen", 3, check_draw_screen)
mark("ResetGrid", 3, check_reset_grid)
mark("SetPlayerPos", 3, check_set_player_pos)
mark("SetGameSpeed", 3, check_set_game_speed)
mark("P1Control", 1.5, lambda m: check_control(m, 1))
mark("P2Control", 1.5, lambda m: check_control(m, 2))
mark("DrawCycles", 3, check_moves, "moves")
mark("DrawCycles", 3, check_crashes, "crashes")
mark("InstTimer", 2, check_inst_timer)
mark("DeInstTimer", 2, check_de_inst_timer)
mark("MyTimerHandler", 2, check_timer_handler)
mark("InstKey", 2, check_inst_key)
mark("DeInstKey", 2, check_de_inst_key)
mark("MyKeyHandler", 1.5, check_key_handler)
test("AI", points = 5, script = check_ai, group = "checkpoint2", max_steps = 3000000000)
