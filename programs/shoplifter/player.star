# A player, who starts at the main menu and robs the first shop:
#     asmlab run shoplifter --script shoplifter/player.star --seed 1 --screenshot won.png

TILE, COLUMNS, CELLS = 20, 60, 480
PLAYING, GAVE_UP, BUSTED, STILL_INSIDE, ESCAPED = range(5)
BLANK, EXIT_MAT, ITEMS = ord("."), ord("E"), range(ord("%"), ord("-") + 1)
ITEM_LAYER = "CurrentLevel+%d" % (2 + CELLS)
ENEMY_WORDS, MAX_ENEMIES = 6, 12
ACTIONS = {"up": 1, "down": 2, "left": 4, "right": 8, "space": 16, "shift": 32}
SAFE = 99
STRIDES = {"up": (0, -2), "down": (0, 2), "left": (-3, 0), "right": (3, 0), None: (0, 0)}

ONE_PLAYER, TWO_PLAYERS, OPTIONS, HELP, QUIT = [(160, 56 + 17 * row) for row in range(5)]
SHOPS = [(x, y) for x in [84, 236] for y in [68, 88, 108]]
BACK = (160, 136)

def click(m, place):
    m.mouse(place[0], place[1], left = True)
    m.run(ms = 70)
    m.mouse(place[0], place[1])
    m.run(ms = 130)

def next_frame(m):
    m.run(until = "RepeatMidi")
    m.run(until = "DumpBuffer")

def route(floor, start, goals):
    """For each cell near enough to matter, the next cell on the way to the nearest goal."""
    onward = {goal: goal for goal in goals}
    queue = list(goals)
    for index in range(CELLS):
        if start in onward:
            return onward
        if index == len(queue):
            fail("Nothing is left that can be reached.")
        near = queue[index]
        for cell in [near - 1, near + 1, near - COLUMNS, near + COLUMNS]:
            if cell in floor and cell not in onward:
                onward[cell] = near
                queue.append(cell)

def goals(m, mind, here):
    """The exit if the bag is full enough, and otherwise the nearest few items."""
    if m.read("ThisPlayer+6", size = 2) >= m.read("Quota"):
        return [mind["exit"]]
    items = m.read(ITEM_LAYER, CELLS, size = 1)
    mind["loot"] = [cell for cell in mind["loot"] if items[cell] != BLANK]
    column = here % COLUMNS
    return [cell for cell in mind["loot"] if abs(cell % COLUMNS - column) < 6] or mind["loot"]

def threats(m, x, y):
    """The enemies nearby, each as its x, y and velocity."""
    found = []
    enemies = m.read("EnemyArray", ENEMY_WORDS * MAX_ENEMIES, size = 2)
    for at in range(0, len(enemies), ENEMY_WORDS):
        if enemies[at] & 0xFF and abs(enemies[at + 1] - x) < 80 and abs(enemies[at + 2] - y) < 30:
            direction, speed = divmod(enemies[at + 3], 256)
            found.append((enemies[at + 1], enemies[at + 2], speed if direction == 1 else -speed))
    return found

def safe_frames(floor, enemies, x, y, way):
    """How long one could go that way without being caught, looking a little way ahead."""
    dx, dy = STRIDES[way]
    for frame in [3, 6, 9, 12] if enemies else []:
        if (y + 4 * dy) // TILE * COLUMNS + (x + 5 * dx) // TILE in floor:
            x, y = x + 3 * dx, y + 3 * dy
        for enemy_x, enemy_y, velocity in enemies:
            if abs(enemy_x + velocity * frame - x) <= 16 and abs(enemy_y - y) <= 11:
                return frame
    return SAFE

def way_to(x, y, here, cell):
    """Lines up with the next cell, and then walks into it."""
    across, down = cell % COLUMNS * TILE + 10 - x, cell // COLUMNS * TILE + 10 - y
    if abs(across) > 3 if abs(cell - here) == COLUMNS else abs(down) <= 5:
        return "right" if across > 0 else "left"
    return "down" if down > 0 else "up"

def new_mind(m):
    """What the player knows of the level that has just started."""
    furniture, items = m.read("CurrentLevel+2", CELLS, size = 1), m.read(ITEM_LAYER, CELLS, size = 1)
    floor = set([cell for cell in range(3 * COLUMNS, CELLS) if cell % COLUMNS and furniture[cell] == BLANK])
    loot = [cell for cell in floor if items[cell] in ITEMS]
    return {"floor": floor, "loot": loot, "exit": items.index(EXIT_MAT), "route": {}, "held": []}

def choose_keys(m, mind):
    """The keys to hold for the next two frames."""
    floor = mind["floor"]
    x, y = m.read("ThisPlayer+1", 2, size = 2)
    here = y // TILE * COLUMNS + x // TILE
    if mind["route"].get(here, here) == here:
        mind["route"] = route(floor, here, goals(m, mind, here))
    way = way_to(x, y, here, mind["route"][here])
    enemies = threats(m, x, y) if m.read("Shield") < 5 else []
    safety = safe_frames(floor, enemies, x, y, way)
    if safety == SAFE:
        return ["space", way]
    if m.read("DashTimer") == 0:
        return ["space", way] + (["shift"] if safety <= 6 else [])
    way = max([None, "up", "down", "left", "right"], key = lambda way: safe_frames(floor, enemies, x, y, way))
    return ["space", way] if way else ["space"]

def hold(m, mind, keys):
    held = mind["held"]
    for key in keys:
        if key not in held:
            m.down(key)
    for key in held:
        if key not in keys:
            m.up(key)
    mind["held"] = keys

def rob(m, frames = 3000):
    """Plays the level that has just started, and gives how it ended."""
    mind = new_mind(m)
    for _ in range(frames // 2):
        if m.read("GameOver") != PLAYING:
            break
        hold(m, mind, choose_keys(m, mind))
        next_frame(m)
        next_frame(m)
    hold(m, mind, [])
    return m.read("GameOver")

def record(m, level, seed):
    """Plays a level undrawn. If it wins, it gives its moves in the form that hidden.star replays."""
    for name, value in [("SelectedLevel", level), ("RandSeed", seed)]:
        m.write(name, value)
    m.call("StartLevel")
    mind, runs = new_mind(m), []
    for _ in range(1500):
        if m.read("GameOver") != PLAYING:
            break
        keys = choose_keys(m, mind)
        move = keys[1][0] if len(keys) > 1 else "w"
        move = move.upper() if "shift" in keys else move
        if not runs or runs[-1][0] != move:
            runs.append([move, 0])
        m.write("PlayerAction", sum([ACTIONS[key] for key in keys]))
        for _ in range(2):
            if m.read("GameOver") == PLAYING:
                m.call("UpdateWorld")
                runs[-1][1] += 1
    return " ".join([move + str(frames) for move, frames in runs]) if m.read("GameOver") == ESCAPED else None

def main(m):
    m.run(until = "ShowFrame")
    click(m, ONE_PLAYER)
    click(m, SHOPS[0])
    expect(rob(m), ESCAPED)
    m.run(ms = 200)
    print("Got away with $%d and %d stars." % (m.read("BestHaul"), m.read("Stars")))
