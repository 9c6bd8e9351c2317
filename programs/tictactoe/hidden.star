# The corners that the visible tests leave out. What tests.star defines can be used here.

WINS = [
    "### ... ...",
    "... ### ...",
    "... ... ###",
    "#.. #.. #..",
    ".#. .#. .#.",
    "..# ..# ..#",
    "#.. .#. ..#",
    "..# .#. #..",
]

def only(cell, mark, others):
    """A picture with `mark` in one cell, and `others` in the rest."""
    return others * cell + mark + others * (8 - cell)

def check_every_key(m):
    for code in range(128):
        cell = code - ord("1")
        expect(ask(m, "CELL_FOR_KEY", r0 = code), cell if cell in range(9) else -1)

def check_every_place(m):
    for cell in range(9):
        for mark, player in [("X", X), ("O", O)]:
            picture = only(cell, mark, ".")
            place(m, "." * 9, cell, player, 1, picture)
            place(m, picture, cell, X, 0, picture)
            place(m, picture, cell, O, 0, picture)

def check_every_gap(m):
    for cell in range(9):
        for mark, others, answer in [(".", "X", 0), (".", "O", 0), ("X", "O", 1)]:
            m.write("BOARD", cells(only(cell, mark, others)))
            expect(ask(m, "IS_FULL"), answer)

def check_every_three(m):
    for first in [X, O, 0]:
        for second in [X, O, 0]:
            for third in [X, O, 0]:
                m.write("BOARD", [0, 0, first, 0, second, 0, third, 0, 0])
                owner = first if first == second and first == third else 0
                expect(ask(m, "LINE_OWNER", r0 = [2, 4, 6]), owner)

def check_every_line(m):
    for line, picture in enumerate(WINS):
        find_win(m, picture.replace("#", "X"), line)
        find_win(m, picture.replace("#", "O"), line)
    find_win(m, "... ... ...", None)
    find_win(m, "XXX XOO XOO", 0)

def check_random_games(m):
    play(m, "".join([choice(list("123456789y".elems())) for _ in range(80)]))

test("CELL_FOR_KEY: every key", points = 2, routine = "CELL_FOR_KEY", script = check_every_key)
test("PLACE_MARK: every cell", points = 3, routine = "PLACE_MARK", script = check_every_place)
test("IS_FULL: one empty cell", points = 2, routine = "IS_FULL", script = check_every_gap)
test("LINE_OWNER: every mixture", points = 4, routine = "LINE_OWNER", script = check_every_three)
test("FIND_WIN: every line", points = 4, routine = "FIND_WIN", script = check_every_line)

game("O wins, and then another game", "152397y51")
game("a win with the last cell", "123457869n")
test("game: random keys", points = 2, script = check_random_games)
