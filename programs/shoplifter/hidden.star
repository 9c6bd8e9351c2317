# Corners of the routines, and then whole games, which need every routine.

def check_handlers_keep_registers(m):
    set_up(m)
    m.call("KbdInstall")
    registers = dict(ax = 0x1111, bx = 0x2222, cx = 0x3333, dx = 0x4444, si = 0x5555, di = 0x6666, ds = 0x9000, es = 0x9001)
    m.set(**registers)
    for key in ["left", "x", "escape"]:
        strike(m, "press", key)
        for name, value in registers.items():
            expect(m.reg(name), value, "KbdHandler changed %s." % name.upper())

def check_mouse_handler_alone(m):
    set_up(m)
    data = m.reg("ds")
    m.call("MouseHandler", ax = 3, bx = 1, cx = 638, dx = 40, ds = 0x9000)
    m.set(ds = data)
    expect_variables(m, {"MouseX": 319, "MouseY": 40, "ButtonState": 1}, " when DS points elsewhere")

test("KbdHandler: registers", routine = "KbdHandler", script = check_handlers_keep_registers, group = "input")
test("MouseHandler: DS", routine = "MouseHandler", script = check_mouse_handler_alone, group = "input")

# ---- Played games

# A seed, a haul, and the moves that made it, from `record` in player.star. A move is a letter for
# up, down, left, right or wait, a capital for a dash, and then a number of frames.
WINS = [
    (1, 509, """
        u8 r34 d26 r32 u6 r14 u10 r6 u18 d14 r28 d10 r6 R2 r14 u26 r8 d16 r32 u6 r40 u10 r14 d6 r34 u6 r96
    """),
    (1, 522, """
        u18 l12 r26 d26 l8 d10 l20 u16 l26 u20 l20 d16 l4 L2 l6 d6 u2 w10 d2 w6 d12 l26 u6 l8 u30 r20 d6 l20 d10 l32
        d20 l20 u36 l20 d16 l28 d20 r8 u26 l14 u10 l46 d6 l14 u6 l20 d6 L2 l28 u6 l24
    """),
    (1, 569, """
        r26 d18 r4 l16 u16 r20 u20 r12 d6 r8 d20 r6 d8 u14 r20 u20 r20 d26 r14 d2 D2 d2 l8 u16 r20 u10 r14 d16 D2 d2
        u6 r2 d2 u4 r34 l4 u20 r12 R2 r6 d2 w12 d32 l28 u16 l20 u10 l26 d6 l14 u16 l26 d16 l20 u6 l20 d6 l74 d20 r8
        u16 L2 l6 u6 r2 u12 l14 d16 l6 d20 r4 l4 u16 r34 u20 r23
    """),
    (1, 681, """
        r24 l4 d18 l6 u10 U2 u2 r14 d18 r6 u36 r6 d6 r8 d10 r6 d2 D2 d6 w4 u4 w20 u2 w2 u8 r20 d4 D2 d4 r4 w10 u4
        w28 u32 r6 d6 r6 d10 r28 d10 r10 l4 u26 r14 d2 D2 r4 l2 r2 u4 l2 w4 d14 r20 d10 r6 u6 r40 d16 l4 r12 u36 r20
        d16 r6 d18 u14 r14 d6 r10 l4 u26 r6 D2 d2 r8 d8 r20 u6 w10 r2 R2 r12 d6 r20 u16 r11
    """),
    (1, 827, """
        d8 l14 u6 l26 u20 l4 r10 d16 l12 d20 l14 u6 l20 u10 l6 u20 l14 D2 d2 l4 r2 l2 d6 w4 d2 l28 d20 l6 u36 l20 d6
        l6 d2 D2 d8 r4 l4 u8 w4 u8 w12 d4 l34 u14 d32 u14 r16 R2 r4 l2 w2 r2 u10 r28 d16 r32 d10 r8 u26 r12 d16 r40
        u6 r20 R2 r16 u20 r20 d6 r6 d20 r34 d10 r6 u16 r14 u10 r12 d6 r12 R2 r2 u4 r12 d8 r12 w6 u2 d2 u4 r2 D2 r6
        u14 r31
    """),
    (1, 1314, """
        d8 l6 d10 l8 u36 l12 d6 l8 d20 l12 d10 l8 u36 l6 d6 l14 D2 d4 l2 w4 l8 d16 u34 l14 d6 l14 d20 r4 l16 u26 l14
        d6 l6 d28 u14 l10 L2 l4 r2 w4 l2 d16 l20 u36 r6 d6 l6 d10 l6 L2 l6 w4 u2 d2 u4 r2 u12 l8 d34 u6 U2 u2 l4 w2
        r2 w4 u2 l2 u2 l12 u16 l12 d16 l8 d20 l6 u6 l6 u10 l14 u10 l20 d6 l42 L2 u4 l10 u8 l11
    """),
]
MOVES = {"u": UP, "d": DOWN, "l": LEFT, "r": RIGHT, "w": 0}

def winning(level):
    def check(m):
        seed, haul, moves = WINS[level]
        set_up(m, level)
        m.write("RandSeed", seed)
        for move in moves.split():
            m.write("PlayerAction", PICKUP | MOVES[move[0].lower()] | (DASH if move[0].isupper() else 0))
            for _ in range(int(move[1:])):
                m.call("UpdateWorld")
                if m.read("GameOver") == BUSTED:
                    fail("The player was busted, with moves that should win.")
        expect_variables(m, {"GameOver": ESCAPED, SCORE: haul}, " after moves that should win")

    return check

def click(machines, x, y):
    for is_down in [True, False]:
        for m in machines:
            m.mouse(x, y, left = is_down)
        machines[0].run(ms = 80)

def walk_to_cash(m):
    """From the first shop's start, takes the three notes on the next row up."""
    for key, ms in [("up", 300), ("right", 1500)]:
        m.down(key)
        m.down("space")
        m.run(ms = ms)
        m.up(key)

def check_one_player(m):
    vectors = [m.vector(8), m.vector(KEYBOARD)]
    m.run(until = "ShowFrame")
    click([m], 160, 56)
    click([m], 84, 68)
    m.write("Shield", 200)
    frames = m.calls("DumpBuffer")
    walk_to_cash(m)
    expect(m.calls("DumpBuffer") - frames, 54, "The game should show 30 frames a second.", tolerance = 1)
    expect_variables(m, {SCORE: 36})
    expect(m.read("CurrentPosition") > 20, True, "The screen should have scrolled.")
    expect([len(m.sounds("music")), len(m.sounds("wave")) >= 3], [2, True], "Two tunes and some effects should have been heard.")
    for _ in range(4):  # the game, its result, the level menu and the main menu
        m.press("escape")
        state = m.run(ms = 150)
    expect(state, "exited", "Esc should lead out of the game and its menus.")
    expect([m.vector(8), m.vector(KEYBOARD)], vectors, "The vectors should be put back.")

def check_two_players(m):
    other = m.connect()
    m.run(ms = 500)
    click([m, other], 160, 73)
    click([m], 84, 68)
    click([other], 236, 88)
    m.run(until = "PlayLevel")
    m.run(ms = 300)
    expect([m.read("SelectedLevel"), other.read("SelectedLevel")], [0, 0], "Both should be in the first player's shop.")
    for player in [m, other]:
        player.write("Shield", 250)
    other.type("\nSlow!\n")
    walk_to_cash(m)
    expect(m.string("RecvMsg"), "Slow!", "The chat did not arrive.")
    expect(other.read("PlayerTwoScore"), 36, "The score did not arrive.")
    put(m, {X: m.read("ExitX"), Y: 70, SCORE: 500})
    m.run(ms = 300)
    expect([m.read("Verdict"), other.read("Verdict")], [1, 2], "The first player should win, and the second lose.")

def declare_wins():
    for level in range(len(WINS)):
        test("shop %d can be won" % (level + 1), script = winning(level), group = "games")

declare_wins()
test("one player", points = 4, script = check_one_player, group = "games")
test("two players", points = 5, script = check_two_players, group = "games")
