# Each routine is marked alone, with the solution's standing in for the others.
# Then whole games are played, with all of yours together.

X = 1
O = -1

def cells(picture):
    """Turns a picture such as "XO. ... ..X" into the nine words of BOARD."""
    return [{"X": X, "O": O, ".": 0}[mark] for mark in picture.replace(" ", "").elems()]

def board(m):
    return m.read("BOARD", 9, signed = True)

def ask(m, routine, changes = [], **registers):
    """What a routine answers in R0."""
    return m.call(routine, returns = "r0", signed = True, changes = changes, **registers)

def check_other_player(m):
    expect(ask(m, "OTHER_PLAYER", r0 = X), O)
    expect(ask(m, "OTHER_PLAYER", r0 = O), X)

def check_clear_board(m):
    m.write("BOARD", cells("XOX OXO OXO"))
    m.write("LINES", 8)  # it follows BOARD and starts with 0, which would hide a store too many
    m.call("CLEAR_BOARD", changes = "BOARD")
    expect(board(m), cells("... ... ..."), "BOARD is not empty.")

def check_cell_for_key(m):
    for key, cell in [("1", 0), ("5", 4), ("9", 8), ("0", -1), ("q", -1)]:
        expect(ask(m, "CELL_FOR_KEY", r0 = ord(key)), cell, "Wrong answer for the key " + key)

def place(m, before, cell, player, answer, after):
    m.write("BOARD", cells(before))
    got = ask(m, "PLACE_MARK", changes = "BOARD", r0 = cell, r1 = player)
    expect(got, answer, "The answer should be 1 for an empty cell, and 0 for a taken one.")
    expect(board(m), cells(after), "BOARD is wrong.")

def check_place_mark(m):
    place(m, "... ... ...", 4, X, 1, "... .X. ...")
    place(m, "... .X. ...", 8, O, 1, "... .X. ..O")
    place(m, "... .X. ..O", 4, O, 0, "... .X. ..O")

def check_is_full(m):
    for picture, answer in [("XOX XOO OXX", 1), ("... ... ...", 0), ("XOX X.O OXO", 0)]:
        m.write("BOARD", cells(picture))
        expect(ask(m, "IS_FULL"), answer, "Wrong answer for the board " + picture)

def check_line_owner(m):
    m.write("BOARD", cells("XXX ... OOO"))
    for line, owner in [([0, 1, 2], X), ([6, 7, 8], O), ([3, 4, 5], 0), ([0, 3, 6], 0)]:
        expect(ask(m, "LINE_OWNER", r0 = line), owner)

def find_win(m, picture, line):
    """`line` says which of LINES wins, counting from 0, or is None."""
    m.write("BOARD", cells(picture))
    address = 0 if line == None else m.symbol("LINES") + 3 * line
    answer = m.call("FIND_WIN", returns = "r0", changes = [])
    expect(answer, address, "Wrong answer for the board " + picture)

def check_find_win(m):
    find_win(m, "XXX OO. ...", 0)
    find_win(m, "XO. XO. .OX", 4)
    find_win(m, "XOX XOO OXX", None)

test("OTHER_PLAYER", points = 2, routine = "OTHER_PLAYER", script = check_other_player)
test("CLEAR_BOARD", points = 4, routine = "CLEAR_BOARD", script = check_clear_board)
test("CELL_FOR_KEY", points = 3, routine = "CELL_FOR_KEY", script = check_cell_for_key)
test("PLACE_MARK", points = 3, routine = "PLACE_MARK", script = check_place_mark)
test("IS_FULL", points = 3, routine = "IS_FULL", script = check_is_full)
test("LINE_OWNER", points = 4, routine = "LINE_OWNER", script = check_line_owner)
test("FIND_WIN", points = 4, routine = "FIND_WIN", script = check_find_win)

def play(m, keys):
    """After each key, everything must be as it is in the solution."""
    m.run()
    for key in keys.elems():
        m.press(key)
        expect_same(m.run(), "The program should go on until N is pressed, and then end.")
        expect_same(board(m), "BOARD is wrong.")
        expect_same(m.screen(), "The screen is wrong.")

def game(name, keys):
    test("game: " + name, points = 2, script = lambda m: play(m, keys))

game("X wins", "51327n")
game("a draw", "513746289n")
game("a taken cell and a wrong key", "55q1")
