# The edges of each routine's contract, and every depth.

DEPTHS = range(MAX_DEPTH + 1)

mark("DrawBox", "the least and the most", 3, check_box, [
    (0, 0, 2, 1, GREEN),
    (318, 199, 2, 1, 255),
    (31, 3, 258, 2, 0x93),
    (160, 0, 2, 200, RED),
    (50, 50, 4, 4, 0),
    (0, 0, 320, 200, BLUE),
])

mark("DrawTrap", "other sizes", 3, check_trap, [
    (LEFT, 154, 77, 4, 6, RED),
    (RIGHT, 164, 77, 4, 6, RED),
    (LEFT, 0, 0, 20, 160, 0x93),
    (RIGHT, 318, 0, 20, 160, 0x93),
    (LEFT, 33, 120, 14, 51, YELLOW),
    (RIGHT, 201, 120, 14, 51, YELLOW),
    (LEFT, 10, 0, 150, 200, GREEN),
    (RIGHT, 100, 30, 2, 10, BLUE),
])

mark("DrawBackWall", "every depth", 2, check_back_wall, [(depth,) for depth in DEPTHS])

mark("DrawSides", "every depth", 3, check_sides, [
    (depth, sides)
    for depth in DEPTHS
    for sides in ([LSW, RSW] if depth % 3 else [0, LSW | RSW])
])

mark("DrawFloorCeiling", "every depth", 3, check_floor, [
    (depth, cell)
    for depth in DEPTHS
    for cell in [HALL, [ENDPOS, FINPOS, VISPOS, DECPOS][depth % 4]]
])

mark("DrawGRScreen", "other hallways", 2, check_view, [
    ([ENDPOS], [0]),
    ([VISPOS, HALL], [RSW, LSW]),
    ([HALL, DECPOS, VISPOS, FINPOS, HALL] * 2, [LSW, RSW, 0, LSW | RSW, RSW] * 2),
])

# The far corner of a maze, where a cell's offset needs more than a byte.
FAR_MAZE = MAZE[::-1]

mark("UpdateGRScreen", "other places", 3, check_update, [
    (MAZE, 13, 1, WEST),
    (MAZE, 3, 1, EAST),
    (MAZE, 4, 1, EAST),
    (MAZE, 5, 1, EAST),
    (MAZE, 13, 1, EAST),
    (MAZE, 9, 6, NORTH),
] + [
    (FAR_MAZE, x, y, direction)
    for x, y in [(74, 18), (78, 21), (70, 19)]
    for direction in [NORTH, EAST, SOUTH, WEST]
])
