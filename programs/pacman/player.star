# Plays both levels, and wins:  asmlab run pacman.s --script player.star
#
# It always walks to the nearest score point, and knows every answer in the quiz.

CELL = 30
COLUMNS = 25
ROWS = 20
KEYS = {"w": (0, -1), "a": (-1, 0), "s": (0, 1), "d": (1, 0)}
MOST_ITERATIONS = 30000

def cell_of(object):
    return (object.x // CELL, object.y // CELL)

def first_key(start, goals, walls):
    """The key that starts a shortest way to any of the goals."""
    keys = {start: None}
    frontier = [start]
    for index in range(COLUMNS * ROWS):
        here = frontier[index]
        if here in goals:
            return keys[here]
        for key, (across, down) in KEYS.items():
            column, row = (here[0] + across) % COLUMNS, (here[1] + down) % ROWS
            if not walls[row * COLUMNS + column] and (column, row) not in keys:
                keys[(column, row)] = keys[here] or key
                frontier.append((column, row))

def main(m):
    m.type("5\n")
    m.run(until = "game_loop")
    walls = m.read("maze_bitmap", COLUMNS * ROWS)
    level, uneaten, questions = 0, {}, 0
    for _ in range(MOST_ITERATIONS):
        if m.objects("level")[0].value != level:
            level += 1
            uneaten = {cell_of(point): True for point in m.objects("point")}
        pacman = m.objects("pacman")[0]
        quiz = m.quiz()
        key = None
        if quiz:
            key = str(quiz.answer)
            questions += 1
        elif pacman.x % CELL == 0 and pacman.y % CELL == 0:
            uneaten.pop(cell_of(pacman), None)
            key = first_key(cell_of(pacman), uneaten, walls)
        if key:
            m.press(key)
        # After a key, two iterations make sure that the game has acted on it.
        if m.run(ms = 60 if key else 30) == "exited":
            break
    expect([level, m.read("remaining_sp_num")], [2, 0], "The level and the points left are wrong.")
    print("Won with", m.read("lives"), "lives, after", questions, "questions.")
