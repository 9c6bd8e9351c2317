//! The bundled ShopLifter, as a game and as an assignment.

use std::fs;

use serde_json::json;

use crate::support::{Finished, Folder, assert_holds};

const PLAYER: &str = include_str!("../programs/shoplifter/player.star");

/// A routine, its module, the first such text after its PROC, a likely slip in that, and part of
/// the message.
const BUGS: [(&str, &str, &str, &str, &str); 28] = [
    ("Set_Palette", "pictures", "mov     al, 0", "mov al, 1", "four colours"),
    ("LoadBMP", "pictures", "cmp     eax, ebp", "cmp eax, eax", "as 7000 pixels"),
    ("StoreBMP", "pictures", "shr     cx, 2", "shr cx, 3", "was stored"),
    ("DumpBuffer", "draw", "mov     si, Origin", "mov si, 0", "pixels"),
    ("DrawTile", "draw", "Pitch - TileSize", "ScreenWidth - TileSize", "pixels"),
    ("DrawTileTrans", "draw", "mov     cx, TileSize", "mov cx, TileSize - 1", "pixels"),
    ("DrawCharacter", "draw", "si, CharBytes", "si, TileBytes", "pixels"),
    ("DrawBackground", "level", "dx >= WallRows", "dx > WallRows", "pixels"),
    ("PrintString", "text", "inc     dl", "inc dh", "pixels"),
    ("KbdInstall", "input", "mov     word ptr OldKbdV + 2, es", "", "old vector"),
    ("KbdUninstall", "input", "2509h", "2508h", "not put back"),
    ("KbdHandler", "input", "xor     PlayerAction, ah", "", "after up went up"),
    ("MouseInstall", "input", "MOUSE_MOVED or LEFT_PRESSED", "MOUSE_MOVED", "ButtonState"),
    ("MouseHandler", "input", "shr     cx, 1", "", "MouseX"),
    ("RandNum", "timing", "inc     ax", "", "from seed"),
    ("MovePlayer", "player", "mov     cx, Paces", "mov cx, 1", "PositionY"),
    ("CheckPickUp", "player", "dx >= Quota", "dx > Quota", "GameOver"),
    ("CheckCollision", "player", "dx <= 2 * Reach", "dx < 2 * Reach", "Lives"),
    ("CheckNewEnemies", "enemies", "ax < bx", "ax <= bx", "GenerateEnemy"),
    ("MoveEnemies", "enemies", "imul    [bx]", "mul [bx]", "Position and Active"),
    ("PlayIt", "sound", "mov     CurrentTune, al", "", "calls of PlayMidi"),
    ("LoadSoundFX", "sound", "add     bx, bx", "", "SoundLengths"),
    ("PlaySoundFX", "sound", "mov     bh, 0", "mov bh, 1", "play once"),
    ("PlayMidi", "sound", "mov     bx, 0", "mov bx, 1", "tunes"),
    ("RepeatMidi", "sound", "ax == MIDI_DONE", "ax != 1", "stay so"),
    ("NetPost", "network", " || dh == MyNum", "", "own HELLO"),
    ("ProcessKey", "chat", "bx < ChatLength", "bx <= ChatLength", "Message is wrong"),
    ("SendChat", "chat", "offset ChatOut.ChatStr", "offset ChatOut + 1", "packet is wrong"),
];

/// Puts two machines into a race in the first shop, where nobody can be caught for a while.
const RACE: &str = r#"
VICTORY, DEFEAT, DESERTED = 1, 2, 3

def start_race(m):
    other = m.connect()
    m.run(ms = 400)
    for player in [m, other]:
        click(player, TWO_PLAYERS)
        click(player, SHOPS[0])
    m.run(until = "PlayLevel")
    m.run(ms = 500)
    for player in [m, other]:
        player.write("Shield", 255)
    return other

def leave_with(m, dollars):
    m.write("ThisPlayer+1", [m.read("ExitX"), 70], size = 2)
    m.write("ThisPlayer+6", dollars, size = 2)
    m.down("space")
"#;

/// Runs the bundled game, under a script that can use the player's functions.
fn play(main: &str) -> Finished {
    let (functions, _) = PLAYER.split_once("def main").unwrap();
    let folder = Folder::with(&[("play.star", &format!("{functions}{RACE}{main}"))]);
    folder.asmlab("run shoplifter --script play.star --seed 1 --max-steps 200000000").expect(0, &[])
}

fn lab() -> Folder {
    let folder = Folder::with(&[]);
    folder.asmlab("new shoplifter lab").expect(0, &[]);
    folder
}

#[test]
fn a_player_gets_from_the_menu_to_a_win_at_thirty_frames_a_second() {
    play(
        r#"
def main(m):
    m.run(until = "ShowFrame")
    m.write("Stars", [0, 1, 1, 1, 1, 1])
    click(m, ONE_PLAYER)
    click(m, SHOPS[0])
    steps, frames = m.steps(), m.calls("DumpBuffer")
    expect(rob(m), ESCAPED)
    expect((m.steps() - steps) // 100000, m.calls("DumpBuffer") - frames, tolerance = 1)
    expect(len(m.sounds("wave")) >= m.read("ThisPlayer+5", size = 1), True, "Each item is heard.")
    m.run(ms = 100)
    click(m, BACK)
    expect(m.calls("ShowHoliday"), 1, "The last shop pays for the trip.")
    m.wait(12000)
    m.run(ms = 70)
    expect([tune.size for tune in m.sounds("music")][2:], [384, 384], "Its tune starts again.")
"#,
    );
}

#[test]
fn the_options_take_the_mouse_and_the_keys_and_a_game_can_be_lost() {
    play(
        r#"
def main(m):
    m.run(until = "ShowFrame")
    click(m, OPTIONS)
    click(m, (160, 68))
    for key in ["down", "enter", "escape", "enter", "down", "enter"]:
        m.press(key)
        m.run(ms = 130)
    expect([m.read(name) for name in ["PlayerDifficulty", "MusicOn", "SelectedLevel"]], [2, 0, 1])
    expect([tune.stopped for tune in m.sounds("music")], [True])
    m.write("TimeLeft", 2)
    m.run(until = "ShowResult")
    expect(m.read("GameOver"), STILL_INSIDE)
    click(m, (0, 0))
    click(m, BACK)
    click(m, SHOPS[0])
    for lives in [2, 1, 0]:
        m.write("Shield", 0)
        m.write("EnemyArray", [1] + m.read("ThisPlayer+1", 2, size = 2) + [0x100], size = 2)
        m.run(ms = 70)
        expect(m.read("ThisPlayer+8", size = 1), lives)
    expect([m.read("GameOver"), m.calls("ShowResult"), m.read("Stars")], [BUSTED, 2, 0])
"#,
    );
}

#[test]
fn two_players_agree_on_a_close_finish_over_a_bad_line_every_time() {
    let main = r#"
def main(m):
    other = start_race(m)
    m.type("\nHa!\n")
    other.type("\nOh no\b\bwell\n")
    m.receive([3, 1, 4, 9, 9, 0], to = "ShopLifterGame$$")  # a goodbye that is too long
    m.receive([3, 7, 4, 9, 9], to = "ShopLifterGame$$")  # a stranger's
    m.receive([4, 1] + [65] * 1000, to = "ShopLifterGame$$")
    other.write("ThisPlayer+6", 77, size = 2)
    m.run(ms = 1700)
    expect([m.string("RecvMsg"), other.string("RecvMsg")], ["Oh well", "Ha!"])
    expect([m.read("PlayerTwoScore"), m.read("GameOver")], [77, PLAYING])
    for player in [m, other]:
        player.delay(200)
        player.drop(6)
    leave_with(m, 500)
    m.run(ms = 100)
    leave_with(other, 510)
    m.run(ms = 600)
    expect([m.read("GameOver"), other.read("GameOver")], [ESCAPED, ESCAPED])
    expect([m.read("Verdict"), other.read("Verdict")], [DEFEAT, VICTORY])
    print(m.steps(), [(packet.ms, packet.data) for packet in m.packets()[-8:]], m.read("EnemyArray", 144, size = 1))
"#;
    assert_eq!(play(main).stderr, play(main).stderr);
}

#[test]
fn a_player_who_vanishes_is_missed() {
    play(
        r#"
def main(m):
    other = start_race(m)
    m.drop()
    other.drop()
    m.run(ms = 70)
    m.write("Silence", 140)  # of 150 frames
    m.run(ms = 600)
    expect([m.read("Verdict"), other.read("GameOver")], [DESERTED, PLAYING])
    m.run(until = "PrintLine")
    next_frame(m)
    m.run(until = "PrintLine")
    m.run(steps = 1)
    m.run(until = "PrintLine")
    expect(m.string(m.reg("di")), "The other player has vanished.")
"#,
    );
}

#[test]
fn a_missing_or_damaged_file_is_named() {
    type Damage = fn(&mut Vec<u8>);
    let folder = lab();
    // Otherwise asmlab itself would miss the file, before the game could.
    let manifest = String::from_utf8(folder.read("lab/asmlab.toml")).unwrap();
    folder.write("lab/asmlab.toml", manifest.replace("\"art/tiles.bmp\",", ""));
    let cases: [(&str, Option<Damage>, &str); 9] = [
        ("art/tiles.bmp", None, "is missing"),
        ("art/people.bmp", Some(|bytes| bytes.truncate(9000)), "256-colour BMP"),
        ("art/won.bmp", Some(|bytes| bytes[28] = 24), "256-colour BMP"),
        ("sound/alarm.wav", Some(|bytes| bytes.truncate(500)), "must be a WAV"),
        ("sound/chime.wav", Some(|bytes| bytes[34] = 16), "8-bit"),
        ("sound/funk.xmi", Some(|bytes| bytes.truncate(300)), "whole XMI"),
        ("sound/aloha.xmi", Some(|bytes| bytes.resize(70_000, 0)), "too big"),
        ("levels/level6.txt", Some(|bytes| bytes.insert(100, b'.')), "16 lines of 59"),
        ("levels/level2.txt", Some(|bytes| bytes[664] = b'.'), "an exit"),
    ];
    for (name, damage, complaint) in cases {
        let path = format!("lab/{name}");
        let (original, mut damaged) = (folder.read(&path), folder.read(&path));
        fs::remove_file(folder.path(&path)).unwrap();
        if let Some(damage) = damage {
            damage(&mut damaged);
            folder.write(&path, damaged);
        }
        let finished = folder.asmlab("run lab --exit-code --max-steps 3000000").expect(1, &[]);
        assert_holds(&finished.stdout, &[&name.replace('/', "\\"), complaint]);
        folder.write(&path, original);
    }
}

#[test]
fn a_level_may_be_saved_as_windows_saves_it() {
    let folder = lab();
    let level = String::from_utf8(folder.read("lab/levels/level1.txt")).unwrap();
    assert_eq!(level.len(), 962);
    let show = "def main(m):\n m.run(until = 'StartUp')\n m.call('LoadLevel', ax = 0)\n";
    folder.write("show.star", format!("{show} print(m.read('CurrentLevel', 962, size = 1))"));
    let shown = || folder.asmlab("run lab --script show.star").expect(0, &[]).stderr;
    let clean = shown();
    folder.write("lab/levels/level1.txt", format!("\u{feff}{}\r\n", level.replace('\n', " \r\n")));
    assert_eq!(shown(), clean);
}

/// The hidden tests replay a win in each shop.
#[test]
fn the_solution_gets_full_marks_and_the_starter_none() {
    let marks = Folder::with(&[]).marks("shoplifter", 0);
    assert_eq!([&marks["score"], &marks["max_score"]], [100, 100]);
    // There is one for each test in which the starter scores.
    assert_eq!(marks["warnings"], json!([]));
}

#[test]
fn a_bug_in_a_routine_fails_its_test_and_no_other() {
    let folder = lab();
    fs::remove_file(folder.path("lab/hidden.star")).unwrap();
    for half in 0..2 {
        for (_, module, ..) in BUGS {
            folder.write(format!("in/{module}.asm"), folder.read(&format!("lab/{module}.asm")));
        }
        for (routine, module, right, wrong, _) in BUGS.iter().skip(half).step_by(2) {
            let path = format!("in/{module}.asm");
            let source = String::from_utf8(folder.read(&path)).unwrap();
            let (before, after) = source.split_at(source.find(&format!("\n{routine} ")).unwrap());
            assert!(after.contains(right), "{right}");
            folder.write(path, before.to_owned() + &after.replacen(right, wrong, 1));
        }
        let marks = folder.marks("lab in", 1);
        let tests = marks["tests"].as_array().unwrap();
        assert_eq!(tests.len(), BUGS.len());
        for (index, (test, (routine, .., complaint))) in tests.iter().zip(BUGS).enumerate() {
            assert_eq!(test["name"], routine);
            assert_eq!(test["outcome"] == "passed", index % 2 != half, "{test}");
            if index % 2 == half {
                assert_holds(test["message"].as_str().unwrap(), &[complaint]);
            }
        }
    }
}

#[test]
fn a_starter_with_the_library_has_sound_and_chat() {
    let folder = lab();
    fs::remove_file(folder.path("lab/hidden.star")).unwrap();
    folder.write("lab/tests.star", "test('starts', script = lambda m: m.run(until = 'StartUp'))");
    folder.asmlab("handout lab --with-library -o out").expect(0, &[]);
    let main = r#"
def main(m):
    m.run(until = "MainMenu")
    m.call("OpenNetwork")
    m.call("ProcessKey", ax = ord("!"))
    m.call("SendChat")
    m.call("PlayIt", ax = 0x100)
    m.wait(300)
    expect([packet.data[:4] for packet in m.packets()], [[4, 0, ord("!"), 0]])
    expect([wave.length for wave in m.sounds("wave")], [2315])
"#;
    folder.write("play.star", main);
    folder.asmlab("run out --script play.star --max-steps 9000000").expect(0, &[]);
}
