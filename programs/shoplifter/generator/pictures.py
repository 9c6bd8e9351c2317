"""Turns grids of letters into BMP files.

In a file of art, a line `== NAME STEP...` starts a picture, and its rows follow. A row that ends in
`*N` stands for N rows. A dot is transparent, and each other letter is a colour of palette.txt.
The steps are applied in order: see `apply`.
"""

import struct
from pathlib import Path

Grid = list[str]

CLEAR = "."
TRANSPARENCY = 166
UNDIMMED = 64  # added to a colour's number, so that the game's lighting leaves it alone
TILE = 20
TILE_NAMES = [chr(code) for code in range(ord("!"), ord("!") + 80)]
POINTER = "/"
PERSON_HEIGHT = 28
TITLE_WIDTH, TITLE_HEIGHT = 240, 32

# Each heading's words, and its colours from top to bottom.
TITLES = {
    "mainmenu": ("SHOPLIFTER!", "wYYOOmm"),
    "option": ("OPTIONS", "wCccBBb"),
    "gamemenu": ("PICK A SHOP", "wQMMmmP"),
    "won": ("YOU WIN!", "wYllEEe"),
    "lost": ("TOO BAD!", "wQMRRrr"),
    "aloha": ("ALOHA!", "wYYOORm"),
}


def files(folder: Path) -> dict[str, bytes]:
    palette = {line[0]: bytes.fromhex(line.split()[1]) for line in lines_of(folder / "palette.txt")}

    def pixels(grid: Grid, base: int = 0) -> list[bytes]:
        numbers = {letter: base + number for number, letter in enumerate(palette)}
        numbers[CLEAR] = TRANSPARENCY
        return [bytes(numbers[letter] for letter in row) for row in grid]

    tiles = read_art(folder / "tiles.txt")
    people = read_art(folder / "people.txt")
    letters = read_art(folder / "letters.txt")
    sheets: dict[str, list[bytes]] = {"tiles": [], "people": []}
    for name in TILE_NAMES:
        tile = place(tiles.get(name, [CLEAR]), TILE, TILE)
        sheets["tiles"] += pixels(tile, UNDIMMED if name == POINTER else 0)
    for name, grid in people.items():
        if name.isdigit():
            sheets["people"] += pixels(place(grid, TILE, PERSON_HEIGHT))
    for name, (words, colours) in TITLES.items():
        sheets[name] = pixels(title(words, colours, letters), UNDIMMED)
    return {f"{name}.bmp": bmp(rows, list(palette.values())) for name, rows in sheets.items()}


def lines_of(path: Path) -> list[str]:
    return [line for line in path.read_text().splitlines() if line and not line.startswith("//")]


def read_art(path: Path) -> dict[str, Grid]:
    blocks: list[tuple[list[str], Grid]] = []
    for line in lines_of(path):
        if line.startswith("== "):
            blocks.append((line.split()[1:], []))
        else:
            row, _, count = line.partition(" *")
            blocks[-1][1].extend([row] * int(count or 1))
    art: dict[str, Grid] = {}
    for (name, *steps), grid in blocks:
        if len({len(row) for row in grid}) > 1:
            raise ValueError(f"{path.name}: the rows of {name} differ in length")
        for step in steps:
            grid = apply(step, grid, art)
        art[name] = grid
    return art


def apply(step: str, grid: Grid, art: dict[str, Grid]) -> Grid:
    match step.split("=", 1):
        case ["from", name]:
            return art[name]
        case ["mirror"]:
            return [row + row[::-1] for row in grid]
        case ["flip"]:
            return [row[::-1] for row in grid]
        case ["repeat"]:
            return [(row * TILE)[:TILE] for row in (grid * TILE)[:TILE]]
        case ["swap", pairs]:  # as in swap=Rb,rB
            table = {ord(pair[0]): pair[1] for pair in pairs.split(",")}
            return [row.translate(table) for row in grid]
        case ["outline", colour]:
            return outline(grid, colour)
        case ["above", name]:
            return grid + art[name]
        case ["on", name]:
            under = art[name]
            return overlay(place(grid, len(under[0]), len(under)), under)
        case ["lift", rows]:
            return grid + [CLEAR * len(grid[0])] * int(rows)
        case ["hang"]:
            return grid + [CLEAR * len(grid[0])] * (TILE - len(grid))
        case ["upper"]:
            return grid[:-TILE]
        case ["lower"]:
            return grid[-TILE:]
    raise ValueError(f"there is no step called {step}")


def place(grid: Grid, width: int, height: int) -> Grid:
    """Stands a picture at the bottom of a larger one, in the middle."""
    if len(grid) > height or len(grid[0]) > width:
        raise ValueError(f"this is over {width} by {height}:\n" + "\n".join(grid))
    return [CLEAR * width] * (height - len(grid)) + [row.center(width, CLEAR) for row in grid]


def overlay(top: Grid, under: Grid) -> Grid:
    return ["".join(b if a == CLEAR else a for a, b in zip(*rows)) for rows in zip(top, under)]


def at(grid: Grid, x: int, y: int) -> str:
    return grid[y][x] if 0 <= y < len(grid) and 0 <= x < len(grid[0]) else CLEAR


def outline(grid: Grid, colour: str) -> Grid:
    def pixel(x: int, y: int) -> str:
        around = {at(grid, x + dx, y + dy) for dx, dy in [(1, 0), (-1, 0), (0, 1), (0, -1)]}
        return colour if at(grid, x, y) == CLEAR and around != {CLEAR} else at(grid, x, y)

    columns = range(-1, len(grid[0]) + 1)
    return ["".join(pixel(x, y) for x in columns) for y in range(-1, len(grid) + 1)]


def title(words: str, colours: str, letters: dict[str, Grid]) -> Grid:
    """The words at three times their size, slanted, with a rim and a shadow."""
    shapes = [letters.get(letter, [CLEAR * 2] * 8) for letter in words]
    small = [CLEAR.join(rows) for rows in zip(*shapes)]
    height = 3 * len(small)
    large = []
    for y in range(height):
        colour = colours[(y * len(colours) + 3) // (height + 3)]
        row = "".join(letter * 3 for letter in small[y // 3]).replace("#", colour)
        slant = (height - 1 - y) // 3
        large.append(CLEAR * slant + row + CLEAR * (len(small) - slant))
    face = outline(outline(large, "p"), "k")
    gap = [CLEAR * len(face[0])] * 2
    shadow = ["".join(CLEAR if letter == CLEAR else "k" for letter in row) for row in face]
    return place(overlay(face + gap, gap + shadow), TITLE_WIDTH, TITLE_HEIGHT)


def bmp(rows: list[bytes], colours: list[bytes]) -> bytes:
    table = [bytes(4)] * 256
    for number, rgb in enumerate(colours):
        table[number] = table[number + UNDIMMED] = rgb[::-1] + b"\0"
    table[TRANSPARENCY] = b"\xff\0\xff\0"
    body = b"".join(reversed(rows))
    info = struct.pack("<IiiHHIIiiII", 40, len(rows[0]), len(rows), 1, 8, 0, len(body), 0, 0, 256, 0)
    start = 14 + len(info) + 4 * len(table)
    return struct.pack("<2sIHHI", b"BM", start + len(body), 0, 0, start) + info + b"".join(table) + body
