# Each routine is marked alone, with the solution's standing in for the others.

TILE, COLUMNS, CELLS, PITCH, ORIGIN = 20, 60, 480, 340, 20
UP, DOWN, LEFT, RIGHT, PICKUP, DASH = [1 << bit for bit in range(6)]
PLAYING, GAVE_UP, BUSTED, STILL_INSIDE, ESCAPED = range(5)
GRANNY, SKATER, GUARD, DRONE, DOG = range(5)
HELLO, UPDATE, GOODBYE, CHAT = range(1, 5)
KEYBOARD, ENEMY_BYTES, MAX_ENEMIES, SOUND_BYTES = 9, 12, 12, 8192
X, Y, ITEMS, SCORE, LIVES, IMAGE = ["ThisPlayer+%d" % at for at in [1, 3, 5, 6, 8, 13]]
SIZES = {X: 2, Y: 2, ITEMS: 1, SCORE: 2, LIVES: 1, IMAGE: 1}
NAMES = {X: "PositionX", Y: "PositionY", ITEMS: "Items", SCORE: "Score", LIVES: "Lives", IMAGE: "CurrentImage"}

def mark(group, routine, points, script):
    test(routine, points = points, routine = routine, script = script, group = group)

def set_up(m, level = None):
    """Lets the program load its files and set the screen's mode, but install no handler."""
    m.run(until = "Randomize")
    if level != None:
        put(m, {"SelectedLevel": level, "MusicOn": 0, "RandSeed": 1})
        m.call("StartLevel")

def size_of(name):
    return {"size": SIZES[name]} if name in SIZES else {}

def put(m, variables):
    for name, value in variables.items():
        m.write(name, value, **size_of(name))

def expect_variables(m, variables, when = ""):
    for name, value in variables.items():
        expect(m.read(name, **size_of(name)), value, "%s is wrong%s." % (NAMES.get(name, name), when))

def text(m, string):
    return m.spare(string + "\0")

def little(number):
    return [number & 0xFF, number >> 8 & 0xFF]

# ---- Graphics

def set_up_screen(m):
    set_up(m, level = 0)
    m.call("SetLighting", dx = 0xFFF)
    m.call("FillBox", di = ORIGIN, cx = 320, dx = 192, ax = 66)

def expect_picture(m):
    m.call("DumpBuffer")
    expect_same(m.screen())

def call_within(m, limit, routine, **registers):
    start = m.steps()
    m.call(routine, **registers)
    if m.steps() - start > limit:
        fail("%s took %d steps, and may take %d." % (routine, m.steps() - start, limit))

def check_set_palette(m):
    set_up(m)
    m.write("0A000h:0", [0, 1, 2, 3], size = 1)
    untouched = m.pixel(3, 0)
    m.call("Set_Palette", bx = m.spare([63, 0, 0, 0, 63, 0, 0, 63, 63, 9, 9, 9], size = 1), cx = 9)
    expect([m.pixel(x, 0) for x in range(4)], [0xFF0000, 0x00FF00, 0x00FFFF, untouched], "The first four colours are wrong.")

def check_load_bmp(m):
    set_up(m)
    for name, pixels, carry in [
        ("art\\won.bmp", 7680, 0),
        ("art\\people.bmp", 20160, 0),
        ("art\\won.bmp", 7000, 1),
        ("art\\people.bmp", 20180, 1),
        ("sound\\chime.wav", 7680, 1),
    ]:
        answer = m.call("LoadBMP", dx = text(m, name), bp = pixels, returns = "cf")
        expect(answer, carry, "CF is wrong for %s as %d pixels." % (name, pixels))

def check_store_bmp(m):
    set_up(m)
    for name, pixels in [("art\\lost.bmp", 7680), ("art\\people.bmp", 20160)]:
        m.call("LoadBMP", dx = text(m, name), bp = pixels)
        m.write("0A000h:%d" % (320 + pixels), 15, size = 1)
        m.call("StoreBMP", es = 0xA000, di = 320, bp = pixels)
        expect_same(m.screen(), "This is the screen, after %s was stored from its second row on." % name)

def check_dump_buffer(m):
    set_up_screen(m)
    m.call("DrawWorld")
    m.write("0A000h:%d" % (199 * 320), [15] * 320, size = 1)
    call_within(m, 20000, "DumpBuffer")
    expect_same(m.screen())

def drawing(routine, limit, images):
    def check(m):
        set_up_screen(m)
        for image, (x, y) in zip(images, [(0, 0), (101, 37), (300, 160), (-7, 80)]):
            call_within(m, limit, routine, si = image, di = ORIGIN + y * PITCH + x)
        expect_picture(m)

    return check

def tiles(characters):
    return [ord(character) - ord("!") for character in characters.elems()]

def check_background(m):
    set_up_screen(m)
    for level, position in [(0, 20), (5, 439)]:
        m.call("LoadLevel", ax = level)
        m.write("CurrentPosition", position)
        m.call("DrawBackground")
        expect_picture(m)

def check_print_string(m):
    set_up_screen(m)
    for string, column, row, colours in [("Stop, thief!", 3, 5, 0x494D), ("", 0, 0, 0x494D), ("$9", 38, 23, 0xA647)]:
        m.call("PrintString", di = text(m, string), dx = row * 256 + column, bx = colours)
    expect_picture(m)

mark("graphics", "Set_Palette", 2, check_set_palette)
mark("graphics", "LoadBMP", 3, check_load_bmp)
mark("graphics", "StoreBMP", 3, check_store_bmp)
mark("graphics", "DumpBuffer", 3, check_dump_buffer)
mark("graphics", "DrawTile", 3, drawing("DrawTile", 200, tiles("Ab%p")))
mark("graphics", "DrawTileTrans", 3, drawing("DrawTileTrans", 600, tiles("PR+#")))
mark("graphics", "DrawCharacter", 2, drawing("DrawCharacter", 800, [0, 17, 35, 24]))
mark("graphics", "DrawBackground", 4, check_background)
mark("graphics", "PrintString", 2, check_print_string)

# ---- Input

def check_kbd_install(m):
    set_up(m)
    old = m.vector(KEYBOARD)
    m.call("KbdInstall")
    expect(m.read("OldKbdV"), old, "OldKbdV should hold the old vector.")
    m.press("escape")
    m.wait(100)
    expect_variables(m, {"ExitFlag": 1}, " after Esc, so KbdHandler did not run")

def check_kbd_uninstall(m):
    set_up(m)
    old = m.vector(KEYBOARD)
    m.call("KbdInstall")
    m.call("KbdUninstall")
    expect(m.vector(KEYBOARD), old, "Vector 9 was not put back.")

def strike(m, stroke, key):
    getattr(m, stroke)(key)
    m.wait(100)
    expect(m.in_service(), [], "The keyboard's interrupt was never ended.")

def check_kbd_handler(m):
    set_up(m)
    m.call("KbdInstall")
    m.set(ds = 0x9000)
    keys = {"up": UP, "left": LEFT, "space": PICKUP, "down": DOWN, "right": RIGHT, "shift": DASH}
    held = 0
    for stroke in ["down", "up"]:
        for key, bit in keys.items():
            strike(m, stroke, key)
            held ^= bit
            expect_variables(m, {"PlayerAction": held, "ExitFlag": 0}, " after %s went %s" % (key, stroke))
    m.set(ds = m.reg("cs"))
    m.call("ForgetInput")
    strike(m, "press", "q")
    strike(m, "press", "escape")
    expect_variables(m, {"PlayerAction": 0, "ExitFlag": 1}, " after Q and Esc")
    expect([m.call("GetKey", returns = "al") for _ in range(2)], [ord("q"), 0], "Q should be queued once.")

def move_mouse(m, x, y, button_state, **buttons):
    m.mouse(x, y, **buttons)
    m.wait(100)
    expect_variables(m, {"MouseX": x, "MouseY": y, "ButtonState": button_state}, " with the mouse at (%d, %d)" % (x, y))

def check_mouse(m):
    set_up(m)
    m.call("MouseInstall")
    move_mouse(m, 10, 150, 0)
    move_mouse(m, 319, 7, 0, right = True)
    move_mouse(m, 319, 7, 1, left = True)
    move_mouse(m, 200, 199, 1)

mark("input", "KbdInstall", 2, check_kbd_install)
mark("input", "KbdUninstall", 1, check_kbd_uninstall)
mark("input", "KbdHandler", 5, check_kbd_handler)
mark("input", "MouseInstall", 2, check_mouse)
mark("input", "MouseHandler", 2, check_mouse)

# ---- The game's rules

def enemy_at(index):
    return "EnemyArray+%d" % (index * ENEMY_BYTES)

def put_enemy(m, index, x, y, active = 1, kind = DRONE, speed = 3, direction = 1):
    m.write(enemy_at(index), [active, kind] + little(x) + little(y) + [speed, direction & 0xFF, 1], size = 1)

def is_active(m, index):
    return m.read(enemy_at(index), size = 1)

def check_rand_num(m):
    set_up(m)
    for seed, largest in [(1, 9), (40000, 499), (777, 1), (5, 0), (12345, 60000)]:
        m.write("RandSeed", seed)
        after = (seed * 55821 + 1) & 0xFFFF
        answer = m.call("RandNum", ax = largest, returns = "ax")
        expect(answer, after * (largest + 1) >> 16, "The answer is wrong, from seed %d with AX = %d." % (seed, largest))
        expect_variables(m, {"RandSeed": after})

def check_move_player(m):
    set_up(m, level = 0)
    for x, y, action, paces, new_x, new_y, image in [
        (100, 110, RIGHT, 1, 103, 110, 0),
        (100, 110, LEFT, 1, 97, 110, 2),
        (100, 110, UP | PICKUP, 1, 100, 108, 4),
        (100, 110, DOWN, 2, 100, 114, 6),
        (700, 130, UP | LEFT, 2, 694, 126, 2),
        (100, 63, UP | RIGHT, 1, 103, 63, 0),  # along the wall
        (212, 70, RIGHT, 1, 212, 70, 0),  # into a plant
        (100, 110, PICKUP, 1, 100, 110, 7),
    ]:
        put(m, {X: x, Y: y, IMAGE: 7, "PlayerAction": action, "Paces": paces})
        m.call("MovePlayer")
        after = {X: new_x, Y: new_y, IMAGE: image, "CurrentPosition": max(20, new_x - 160)}
        expect_variables(m, after, " after action %d from (%d, %d)" % (action, x, y))

def check_pick_up(m):
    set_up(m, level = 0)
    cell = "CurrentLevel+%d" % (2 + CELLS + 5 * COLUMNS + 7)
    for item, action, score, left, new_score, game_over in [
        ("%", PICKUP, 0, ".", 10, PLAYING),
        ("+", PICKUP | LEFT, 250, ".", 350, PLAYING),
        ("-", PICKUP, 5, ".", 5, PLAYING),
        ("&", RIGHT, 5, "&", 5, PLAYING),
        ("#", PICKUP, 999, "#", 999, PLAYING),
        (".", PICKUP, 999, ".", 999, PLAYING),
        ("E", PICKUP, 299, "E", 299, PLAYING),
        ("E", 0, 300, "E", 300, PLAYING),
        ("E", PICKUP, 300, "E", 300, ESCAPED),
    ]:
        put(m, {X: 150, Y: 110, SCORE: score, ITEMS: 4, "PlayerAction": action, "Quota": 300, "StreakTimer": 0, "PopupTimer": 0})
        m.write(cell, ord(item), size = 1)
        m.call("CheckPickUp")
        when = " after action %d on '%s' with $%d of $300" % (action, item, score)
        expect(chr(m.read(cell, size = 1)), left, "The cell is wrong%s." % when)
        expect_variables(m, {SCORE: new_score, ITEMS: 4 + int(left != item), "GameOver": game_over}, when)
        expect(m.read("PopupTimer") > 0, left != item, "Celebrate should be called for an item, and only then.")

def check_collision(m):
    set_up(m, level = 0)
    last = MAX_ENEMIES - 1
    for dx, dy, active, shield, caught in [
        (10, -10, 1, 0, 1),
        (-10, 10, 1, 0, 1),
        (11, 0, 1, 0, 0),
        (-11, 0, 1, 0, 0),
        (0, 11, 1, 0, 0),
        (0, -11, 1, 0, 0),
        (256, 0, 1, 0, 0),
        (0, 0, 0, 0, 0),
        (0, 0, 1, 1, 0),
    ]:
        put(m, {X: 300, Y: 110, LIVES: 3, "Shield": shield})
        put_enemy(m, last, 300 + dx, 110 + dy, active)
        m.call("CheckCollision")
        when = " with Shield %d and an enemy (Active %d) at (%d, %d) from the player" % (shield, active, dx, dy)
        expect_variables(m, {LIVES: 3 - caught}, when)
        expect(is_active(m, last), active - caught, "Active is wrong%s." % when)
    put(m, {"Shield": 0})
    put_enemy(m, 0, 300, 110)
    m.call("CheckCollision")
    expect([m.read(LIVES, size = 1), is_active(m, 0), is_active(m, last)], [2, 0, 1], "Only the first of two enemies counts.")

def seed_before(number):
    """A RandSeed from which RandNum gives this number out of 500."""
    return (number * 65536 // 500 + 1) * 1221 & 0xFFFF  # 1221 undoes a multiplication by 55821

def check_new_enemies(m):
    set_up(m, level = 0)
    for shop, chosen, alarm, threshold in [(1, 0, 0, 5), (6, 2, 0, 22), (3, 1, 70, 25)]:
        for number in [threshold - 1, threshold]:
            put(m, {"PlayerDifficulty": chosen, "Alarm": alarm, "RandSeed": seed_before(number)})
            m.write("Shop", shop, size = 1)
            calls = m.calls("GenerateEnemy")
            m.call("CheckNewEnemies")
            when = "with difficulties %d and %d, Alarm %d and the number %d" % (shop, chosen, alarm, number)
            expect(m.calls("GenerateEnemy") - calls, number < threshold, "GenerateEnemy's calls are wrong %s." % when)

def check_move_enemies(m):
    set_up(m, level = 0)
    m.write("CurrentPosition", 400)
    cases = [  # an enemy, and its x and Active afterwards
        (dict(x = 500, y = 110, speed = 4), 504, 1),
        (dict(x = 513, y = 110, direction = -1), 510, 1),
        (dict(x = 500, y = 110, active = 0), 500, 0),
        (dict(x = 757, y = 110), 760, 1),
        (dict(x = 758, y = 110), 761, 0),
        (dict(x = 363, y = 110, direction = -1), 360, 1),
        (dict(x = 362, y = 110, direction = -1), 359, 0),
        (dict(x = 500, y = 114, kind = GRANNY), 500, 1),  # between rows, so SteerEnemy sets CF
    ]
    first = MAX_ENEMIES - len(cases)
    for index, (enemy, _, _) in enumerate(cases):
        put_enemy(m, first + index, **enemy)
    m.call("MoveEnemies")
    for index, (enemy, x, active) in enumerate(cases):
        after = [m.read(enemy_at(first + index) + "+2", size = 2), is_active(m, first + index)]
        expect(after, [x, active], "Position and Active are wrong for %s." % enemy)

mark("rules", "RandNum", 2, check_rand_num)
mark("rules", "MovePlayer", 5, check_move_player)
mark("rules", "CheckPickUp", 4, check_pick_up)
mark("rules", "CheckCollision", 4, check_collision)
mark("rules", "CheckNewEnemies", 2, check_new_enemies)
mark("rules", "MoveEnemies", 4, check_move_enemies)

# ---- Sound

def set_up_sound(m):
    set_up(m)
    m.call("InitSoundFX")

def bank(m, effect, count):
    return m.read("SoundBank+%d" % (effect * SOUND_BYTES), count)

def check_play_it(m):
    set_up_sound(m)
    for ax, music, effects, tunes, sounds in [
        (0x0001, 1, 1, 1, 0),
        (0x0001, 1, 1, 1, 0),  # it is playing already
        (0x0002, 0, 1, 1, 0),
        (0x0101, 1, 0, 1, 0),
        (0x0101, 0, 1, 1, 1),
        (0x0002, 1, 0, 2, 1),
    ]:
        put(m, {"MusicOn": music, "EffectsOn": effects})
        m.call("PlayIt", ax = ax)
        m.wait(30)
        when = "after AX = %s, with MusicOn %d and EffectsOn %d" % (hex(ax), music, effects)
        expect([m.calls("PlayMidi"), m.calls("PlaySoundFX")], [tunes, sounds], "The calls of PlayMidi and PlaySoundFX are wrong %s." % when)
    expect_same([tune.size for tune in m.sounds("music")], "The wrong tunes were played. These are their sizes.")
    expect_same([m.samples(wave, count = 100) for wave in m.sounds("wave")], "The wrong effect was played.")

def check_load_sound(m):
    set_up(m)
    for name, effect, length in [("sound\\alarm.wav", 0, 7717), ("sound\\pickitem.wav", 5, 2315)]:
        expect(m.call("LoadSoundFX", bx = text(m, name), dx = 0x7700 + effect, returns = "cf"), 0, "CF is wrong for %s." % name)
        expect(m.read("SoundLengths+%d" % (2 * effect)), length, "SoundLengths is wrong for %s." % name)
        expect_same(bank(m, effect, length), "SoundBank is wrong for %s." % name)
    expect(m.call("LoadSoundFX", bx = text(m, "art\\won.bmp"), dx = 1, returns = "cf"), 1, "CF is wrong for a picture.")

def check_play_sound(m):
    set_up_sound(m)
    for effect in [5, 0]:
        expect(m.call("PlaySoundFX", dx = 0x7700 + effect, returns = "cf"), 0, "CF should be clear.")
        m.wait(900)
        waves = m.sounds("wave")
        expect(len(waves) > 0 and waves[-1].ms != None, True, "The effect should play once, and end.")
        expect(m.samples(waves[-1]), bank(m, effect, m.read("SoundLengths+%d" % (2 * effect))), "The wrong samples were played.")
    m.write("HasCard", 0)
    expect(m.call("PlaySoundFX", dx = 0, returns = "cf"), 1, "CF should be set when there is no card.")

def check_play_midi(m):
    set_up(m)
    for name in ["sound\\funk.xmi", "sound\\title.xmi"]:
        m.call("PlayMidi", dx = text(m, name))
        m.wait(500)
    m.write("HasMidpak", 0)
    m.call("PlayMidi", dx = text(m, "sound\\chase.xmi"))
    expect_same([tune.size for tune in m.sounds("music")], "These are the sizes of the tunes that were played.")
    expect_same([note.pitch for note in m.sounds("note")], "These are the notes that were played.")

def check_repeat_midi(m):
    set_up(m)
    m.call("PlayMidi", dx = text(m, "sound\\aloha.xmi"))  # it lasts 12 seconds
    for ms, starts, when in [(11000, 1, "while it is playing"), (1500, 2, "after it has ended")]:
        m.wait(ms)
        m.call("RepeatMidi")
        expect(len(m.sounds("music")), starts, "The number of times that the tune has started is wrong, %s." % when)
    m.call("KillMidi")
    m.call("RepeatMidi")
    expect(len(m.sounds("music")), 2, "A tune that was stopped should stay so.")

mark("sound", "PlayIt", 3, check_play_it)
mark("sound", "LoadSoundFX", 3, check_load_sound)
mark("sound", "PlaySoundFX", 4, check_play_sound)
mark("sound", "PlayMidi", 3, check_play_midi)
mark("sound", "RepeatMidi", 2, check_repeat_midi)

# ---- The network

def padded(string):
    return [ord(character) for character in string.elems()] + [0] * (20 - len(string))

def update(sender, money):
    return [UPDATE, sender] + little(money) + little(500) + little(90) + [2]

def check_net_post(m):
    set_up(m)
    m.write("MyNum", 1)
    state = {"Join": 0, "Exit": 0, "Talk": 0, "PlayerTwoScore": 0}
    for what, packet, changes in [
        ("an UPDATE before any HELLO", update(0, 70), None),
        ("this machine's own HELLO", [HELLO, 1, 2, 1], None),
        ("a HELLO that is too long", [HELLO, 5, 2, 1, 0], None),
        ("a HELLO", [HELLO, 5, 2, 1], {"Join": 1}),
        ("an UPDATE", update(5, 300), {"PlayerTwoScore": 300}),
        ("a stranger's UPDATE", update(0, 9), None),
        ("an UPDATE that is too short", update(5, 9)[:8], None),
        ("an UPDATE that is 256 bytes too long", update(5, 9) + [0] * 256, None),
        ("a packet of type 0", [0, 5, 0, 0], None),
        ("a packet of type 5", [5, 5] + padded("hm"), None),
        ("a chat", [CHAT, 5] + padded("Too slow"), {"Talk": 1}),
        ("a GOODBYE", [GOODBYE, 5, ESCAPED] + little(450), {"Exit": 1, "PlayerTwoScore": 450}),
    ]:
        m.write("Silence", 50)
        m.call("NetPost", bx = m.spare(packet, size = 1), ax = len(packet))
        state.update(changes or {}, Silence = 0 if changes else 50)
        expect_variables(m, state, " after " + what)
    expect(m.string("RecvMsg"), "Too slow", "RecvMsg is wrong.")

def check_process_key(m):
    set_up(m)
    for keys, message in [("\bA ~", "A ~"), ("\x01\r\x7f\b", "A "), ("x" * 19, "A " + "x" * 18), ("\b!", "A " + "x" * 17 + "!")]:
        for key in keys.elems():
            m.call("ProcessKey", ax = 0x7700 + ord(key), changes = ["Message", "BufLength"])
        expect(m.read("Message", 21), padded(message) + [0], "Message is wrong after the keys %r." % keys)
        expect_variables(m, {"BufLength": len(message)})

def check_send_chat(m):
    set_up(m)
    m.call("OpenNetwork")
    for sent, message in [(0, ""), (1, "Twenty letters long!"), (2, "Ha")]:
        put(m, {"Message": padded(message), "BufLength": len(message), "IsTyping": 1})
        m.call("SendChat")
        expect(len(m.packets()), sent, "The number of packets is wrong after %r." % message)
        expect_variables(m, {"BufLength": 0, "IsTyping": 0}, " after %r" % message)
        if message:
            expect(m.packets()[-1].data, [CHAT, 0] + padded(message), "The packet is wrong for %r." % message)

mark("network", "NetPost", 6, check_net_post)
mark("network", "ProcessKey", 2, check_process_key)
mark("network", "SendChat", 2, check_send_chat)
