# Pac-Man, for the COMP2611 game syscalls.
#
# Eat every score point, in two levels. Move with w, a, s and d; m turns the
# music off and on. A ghost that catches you asks a question: the right answer
# earns a shield, and a wrong or late one costs a life. For trying things out,
# 0 gives a shield at once.
#
# The syscalls draw the game and move the ghosts. All the rules are here. Six
# routines, marked "Task", are yours to write.
#
# An object's place is the (x, y) of its top-left pixel, with y growing
# downwards. A routine may change the $a, $t and $v registers, and must leave
# $s0-$s7 and $sp as it found them.

        .eqv    PRINT_STRING 4          # syscalls, and what they take
        .eqv    READ_INTEGER 5
        .eqv    EXIT 10
        .eqv    TIME 30                 # gives milliseconds in $a0
        .eqv    SLEEP 32                # milliseconds
        .eqv    CREATE_SCREEN 200
        .eqv    REDRAW 201
        .eqv    SOUND 202               # which sound, and how to play it
        .eqv    SHOW_SCORE 203          # score
        .eqv    SHOW_LEVEL 204          # level
        .eqv    CREATE_OBJECT 205       # id, x, y, type; gives a score point's value
        .eqv    PLACE_OBJECT 206        # id, x, y, type
        .eqv    SHOW_TEXT 207           # id, x, y, string
        .eqv    FIND_GHOST 208          # id; gives x in $v0 and y in $v1
        .eqv    RANDOM_PATH 209         # gives an open cell's x and y likewise
        .eqv    QUIZ 211                # OFF, ON or ENDING; ON gives the right choice
        .eqv    SHIELD 212              # OFF, ON or ENDING
        .eqv    MOVE_GHOSTS 213

        .eqv    SCORE_POINT 0           # types of object, each with its own ids
        .eqv    PACMAN 1
        .eqv    GHOST 2
        .eqv    OFF 0
        .eqv    ON 1
        .eqv    ENDING 2
        .eqv    MUSIC 0                 # sounds
        .eqv    EAT_SOUND 1
        .eqv    HURT_SOUND 2
        .eqv    LOSE_SOUND 3
        .eqv    WIN_SOUND 4
        .eqv    SHIELD_SOUND 5
        .eqv    ONCE 0                  # ways to play one
        .eqv    LOOP 1
        .eqv    STOP 2

        .eqv    KEYBOARD 0xffff0000     # bit 0 says that the next word holds a key
        .eqv    HIDDEN -9999            # the x of a score point that has been eaten
        .eqv    MOST_GHOSTS 5
        .eqv    GHOST_DISTANCE 150      # how far from Pac-Man a ghost starts, at least
        .eqv    LAST_LEVEL 2
        .eqv    ITERATION_TIME 30       # milliseconds
        .eqv    STEPS_PER_KEY 10        # which take Pac-Man to the next cell
        .eqv    QUIZ_ITERATIONS 1000
        .eqv    QUIZ_WARNING 200
        .eqv    SHIELD_STEPS 500
        .eqv    SHIELD_WARNING 100

        .macro  push (%register)
        addi    $sp, $sp, -4
        sw      %register, 0($sp)
        .end_macro

        .macro  pop (%register)
        lw      %register, 0($sp)
        addi    $sp, $sp, 4
        .end_macro

# Makes a syscall, whose arguments are already in $a0 to $a3.
        .macro  service (%number)
        li      $v0, %number
        syscall
        .end_macro

        .macro  switch (%what, %state)
        li      $a0, %state
        service (%what)
        .end_macro

        .macro  play (%sound, %how)
        li      $a0, %sound
        li      $a1, %how
        service (SOUND)
        .end_macro

        .data
maze_size:        .word 750, 600        # each size is a width and then a height
grid_cell_size:   .word 30, 30
grid_row_num:     .word 20
grid_col_num:     .word 25

# Row by row, 1 for a wall and 0 for a path. The syscalls draw the maze from it.
maze_bitmap:
        .byte   1 1 1 1 1 1 1 1 1 1 1 1 0 1 1 1 1 1 1 1 1 1 1 1 1
        .byte   1 0 0 0 0 0 1 0 0 0 0 0 0 0 0 0 0 0 1 0 0 0 0 0 1
        .byte   1 0 1 1 1 0 1 0 1 1 1 1 0 1 1 1 1 0 1 0 1 1 1 0 1
        .byte   1 0 1 1 1 0 0 0 1 0 0 0 0 0 0 0 1 0 0 0 1 1 1 0 1
        .byte   1 0 0 0 0 0 1 1 1 0 1 1 0 1 1 0 1 1 1 0 0 0 0 0 1
        .byte   1 1 1 0 1 0 0 0 0 0 1 1 0 1 1 0 0 0 0 0 1 0 1 1 1
        .byte   1 0 0 0 1 0 1 1 1 0 0 0 0 0 0 0 1 1 1 0 1 0 0 0 1
        .byte   1 0 1 1 1 0 0 0 1 0 1 1 0 1 1 0 1 0 0 0 1 1 1 0 1
        .byte   1 0 1 1 1 1 1 0 1 0 1 1 0 1 1 0 1 0 1 1 1 1 1 0 1
        .byte   0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
        .byte   1 0 1 1 0 1 1 1 1 1 0 1 0 1 0 1 1 1 1 1 0 1 1 0 1
        .byte   1 0 1 1 0 0 0 1 1 1 0 1 0 1 0 1 1 1 0 0 0 1 1 0 1
        .byte   1 0 0 0 0 1 0 0 0 0 0 1 0 1 0 0 0 0 0 1 0 0 0 0 1
        .byte   1 1 1 1 0 1 0 1 1 1 0 1 0 1 0 1 1 1 0 1 0 1 1 1 1
        .byte   1 0 0 0 0 0 0 1 0 0 0 0 0 0 0 0 0 1 0 0 0 0 0 0 1
        .byte   1 0 1 1 1 0 1 1 0 1 1 1 0 1 1 1 0 1 1 0 1 1 1 0 1
        .byte   1 0 0 0 1 0 0 0 0 1 0 0 0 0 0 1 0 0 0 0 1 0 0 0 1
        .byte   1 1 1 0 1 1 1 1 0 1 0 1 0 1 0 1 0 1 1 1 1 0 1 1 1
        .byte   1 1 1 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 1 1 1
        .byte   1 1 1 1 1 1 1 1 1 1 1 1 0 1 1 1 1 1 1 1 1 1 1 1 1

pacman_id:        .word 0
pacman_size:      .word 30, 30
pacman_start:     .word 360, 540
pacman_locs:      .word 0, 0            # his x and y
pacman_speed:     .word 3               # pixels a step

ghost_base:       .word 0               # ghost k has the id ghost_base + k
ghost_num:        .word 0
ghost_size:       .word 30, 30

scorepoint_base:  .word 0               # point k has the id scorepoint_base + k
scorepoint_num:   .word 0
scorepoint_size:  .word 30, 30
scorepoint_locs:  .word -1:600          # the x and y of each point
scorepoint_sv:    .word 0:300           # the value of each point
remaining_sp_num: .word 1               # the level is won when this is 0
total_score:      .word 0               # what all the level's points are worth

game_score:       .word 0
game_level:       .word 1
lives:            .word 3
quiz_time:        .word 0               # iterations left, or 0 with no quiz
quiz_answer:      .word 0
shield_time:      .word 0               # steps left, or 0 with no shield
is_music_on:      .word 1

input_key:        .word 0               # pressed in this iteration, or 0
move_routine:     .word 0               # the address of the move under way
move_iteration:   .word 0               # how many of its steps are left
next_move:        .word 0               # the routine asked for meanwhile, or 0

move_routines:    .word move_pacman_up, move_pacman_left, move_pacman_down, move_pacman_right
move_keys:        .asciiz "wasd"
ask_ghosts:       .asciiz "How many ghosts, from 1 to 5? "
lives_text:       .ascii "Lives "
lives_digit:      .asciiz "3"
win_text:         .asciiz "You win! Not a crumb is left."
lose_text:        .asciiz "Game over. The ghosts win."

        .text
main:
        la      $a0, ask_ghosts
        service (PRINT_STRING)
        service (READ_INTEGER)
        blez    $v0, main
        bgt     $v0, MOST_GHOSTS, main
        sw      $v0, ghost_num
        service (CREATE_SCREEN)
        play    (MUSIC, LOOP)
        jal     init_game_level

game_loop:
        service (TIME)
        addiu   $s0, $a0, ITERATION_TIME        # when the next iteration is due
        jal     get_keyboard_input
        lw      $t0, quiz_time
        bnez    $t0, game_quiz

        jal     check_scorepoint_collisions
        jal     check_level_end
        lw      $t0, shield_time
        bnez    $t0, game_move
        jal     check_ghost_collisions
        beqz    $v0, game_move
        jal     trigger_quiz
        j       game_refresh
game_move:
        service (MOVE_GHOSTS)
        jal     process_status_input
        jal     process_move_input
        j       game_refresh
game_quiz:
        jal     process_quiz_input
        jal     check_level_end
game_refresh:
        jal     display_lives
        service (REDRAW)
        service (TIME)
        subu    $a0, $s0, $a0
        blez    $a0, game_loop
        service (SLEEP)
        j       game_loop

# ---------------------------------------------------------------- Levels

# Sets up the level in game_level.
init_game_level:
        push    ($ra)
        sw      $zero, game_score
        sw      $zero, total_score
        sw      $zero, shield_time
        sw      $zero, move_iteration
        sw      $zero, next_move
        switch  (SHIELD, OFF)
        li      $a0, 0
        service (SHOW_SCORE)
        lw      $a0, game_level
        service (SHOW_LEVEL)

        lw      $a0, pacman_id
        lw      $a1, pacman_start
        lw      $a2, pacman_start + 4
        sw      $a1, pacman_locs
        sw      $a2, pacman_locs + 4
        li      $a3, PACMAN
        service (CREATE_OBJECT)
        jal     initialize_score_points
        jal     create_ghosts
        pop     ($ra)
        jr      $ra

# Task 1. Creates a score point in every open cell of the maze, row by row.
# Point k's place goes in words 2k and 2k + 1 of scorepoint_locs, and its value
# in word k of scorepoint_sv. Adds the values to total_score, and sets both
# scorepoint_num and remaining_sp_num to the number of points.
initialize_score_points:
        # BEGIN SOLUTION
        li      $t0, 0                  # the cell
        li      $t1, 0                  # k
points_loop:
        lb      $t2, maze_bitmap($t0)
        bnez    $t2, points_next
        lw      $t2, grid_col_num
        div     $t0, $t2
        mfhi    $a1                     # the column
        mflo    $a2                     # the row
        lw      $t2, grid_cell_size
        mul     $a1, $a1, $t2
        lw      $t2, grid_cell_size + 4
        mul     $a2, $a2, $t2
        lw      $a0, scorepoint_base
        add     $a0, $a0, $t1
        li      $a3, SCORE_POINT
        service (CREATE_OBJECT)

        sll     $t2, $t1, 3
        sw      $a1, scorepoint_locs($t2)
        sw      $a2, scorepoint_locs + 4($t2)
        sll     $t2, $t1, 2
        sw      $v0, scorepoint_sv($t2)
        lw      $t2, total_score
        add     $t2, $t2, $v0
        sw      $t2, total_score
        addi    $t1, $t1, 1
points_next:
        addi    $t0, $t0, 1
        lw      $t2, grid_row_num
        lw      $t3, grid_col_num
        mul     $t2, $t2, $t3
        blt     $t0, $t2, points_loop
        sw      $t1, scorepoint_num
        sw      $t1, remaining_sp_num
        # END SOLUTION
        jr      $ra

# Creates ghost_num ghosts, each in a cell of its own, well away from Pac-Man.
create_ghosts:
        lw      $t0, ghost_base         # the next ghost's id
        lw      $t1, ghost_num
        add     $t1, $t1, $t0           # one past the last id
ghosts_loop:
        service (RANDOM_PATH)
        move    $a1, $v0
        move    $a2, $v1
        lw      $t2, pacman_locs
        sub     $t2, $t2, $a1
        abs     $t2, $t2
        lw      $t3, pacman_locs + 4
        sub     $t3, $t3, $a2
        abs     $t3, $t3
        bge     $t2, GHOST_DISTANCE, ghosts_far
        blt     $t3, GHOST_DISTANCE, ghosts_loop
ghosts_far:
        lw      $a0, ghost_base
ghosts_compare:
        beq     $a0, $t0, ghosts_create         # no earlier ghost is there
        service (FIND_GHOST)
        addi    $a0, $a0, 1
        bne     $v0, $a1, ghosts_compare
        bne     $v1, $a2, ghosts_compare
        j       ghosts_loop
ghosts_create:
        li      $a3, GHOST
        service (CREATE_OBJECT)
        addi    $t0, $t0, 1
        blt     $t0, $t1, ghosts_loop
        jr      $ra

# Starts the next level if this one is won. Does not return if the game is over.
check_level_end:
        lw      $t0, lives
        blez    $t0, game_lost
        lw      $t0, remaining_sp_num
        blez    $t0, level_won
        jr      $ra
level_won:
        play    (WIN_SOUND, ONCE)
        lw      $t0, game_level
        beq     $t0, LAST_LEVEL, game_won
        addi    $t0, $t0, 1
        sw      $t0, game_level
        j       init_game_level         # which returns to our caller
game_lost:
        play    (LOSE_SOUND, ONCE)
        la      $a3, lose_text
        j       game_over
game_won:
        la      $a3, win_text
game_over:
        li      $a0, -1
        li      $a1, 195
        li      $a2, 295
        service (SHOW_TEXT)
        jal     display_lives
        service (REDRAW)
        play    (MUSIC, STOP)
        service (EXIT)

display_lives:
        lw      $t0, lives
        addi    $t0, $t0, '0'
        sb      $t0, lives_digit
        li      $a0, -2
        li      $a1, 665
        li      $a2, 25
        la      $a3, lives_text
        service (SHOW_TEXT)
        jr      $ra

# ---------------------------------------------------------------- Keys

# Sets input_key to the key that has been pressed, or to 0.
get_keyboard_input:
        li      $t0, KEYBOARD
        lw      $t1, 0($t0)
        andi    $t1, $t1, 1
        beqz    $t1, keyboard_done
        lw      $t1, 4($t0)
keyboard_done:
        sw      $t1, input_key
        jr      $ra

process_status_input:
        lw      $t0, input_key
        beq     $t0, '0', raise_shield  # which returns to our caller
        bne     $t0, 'm', status_done
        lw      $t0, is_music_on
        xori    $t0, $t0, 1
        sw      $t0, is_music_on
        beqz    $t0, status_quiet
        play    (MUSIC, LOOP)
        jr      $ra
status_quiet:
        play    (MUSIC, STOP)
status_done:
        jr      $ra

# Takes the next step of the move under way, or else starts the move that was
# last asked for. Only a move's first step can meet a wall.
process_move_input:
        push    ($ra)
        lw      $t0, input_key
        li      $t1, 0
move_find_key:
        lb      $t2, move_keys($t1)
        beqz    $t2, move_choose        # it is not a key that moves him
        sll     $t3, $t1, 2
        addi    $t1, $t1, 1
        bne     $t2, $t0, move_find_key
        lw      $t3, move_routines($t3)
        sw      $t3, next_move
move_choose:
        li      $a0, 0
        lw      $t0, move_iteration
        bnez    $t0, move_step
        lw      $t1, next_move
        beqz    $t1, move_done
        sw      $t1, move_routine
        sw      $zero, next_move
        li      $a0, 1
        li      $t0, STEPS_PER_KEY
move_step:
        addi    $t0, $t0, -1
        sw      $t0, move_iteration
        lw      $t1, move_routine
        jalr    $t1
        beqz    $v0, move_blocked
        jal     update_shield_status
        j       move_done
move_blocked:
        sw      $zero, move_iteration
move_done:
        pop     ($ra)
        jr      $ra

# ---------------------------------------------------------------- Moving
#
# Each of the four routines moves Pac-Man by pacman_speed pixels, in pacman_locs
# and on the screen. If $a0 is not 0 it first checks for a wall in the way. It
# returns 1 in $v0 if he moved, and 0 if not. Once he is wholly outside the maze,
# he appears just inside its opposite edge.

# Task 2.
move_pacman_up:
        # BEGIN SOLUTION
        push    ($ra)
        push    ($s0)
        lw      $s0, pacman_locs + 4
        lw      $t0, pacman_speed
        sub     $s0, $s0, $t0           # his new y
        beqz    $a0, up_is_clear
        lw      $a0, pacman_locs
        move    $a1, $s0
        jal     get_bitmap_cell
        sle     $v0, $v0, $zero
        beqz    $v0, up_done
up_is_clear:
        lw      $t0, pacman_size + 4
        add     $t1, $s0, $t0
        bgtz    $t1, up_move            # his bottom row still shows
        lw      $s0, maze_size + 4
        sub     $s0, $s0, $t0
up_move:
        sw      $s0, pacman_locs + 4
        jal     place_pacman
        li      $v0, 1
up_done:
        pop     ($s0)
        pop     ($ra)
        # END SOLUTION
        jr      $ra

# Task 3.
move_pacman_down:
        # BEGIN SOLUTION
        push    ($ra)
        push    ($s0)
        lw      $s0, pacman_locs + 4
        lw      $t0, pacman_speed
        add     $s0, $s0, $t0           # his new y
        beqz    $a0, down_is_clear
        lw      $a0, pacman_locs
        lw      $a1, pacman_size + 4
        add     $a1, $a1, $s0
        addi    $a1, $a1, -1            # his bottom row
        jal     get_bitmap_cell
        sle     $v0, $v0, $zero
        beqz    $v0, down_done
down_is_clear:
        lw      $t0, maze_size + 4
        blt     $s0, $t0, down_move     # his top row still shows
        li      $s0, 0
down_move:
        sw      $s0, pacman_locs + 4
        jal     place_pacman
        li      $v0, 1
down_done:
        pop     ($s0)
        pop     ($ra)
        # END SOLUTION
        jr      $ra

move_pacman_left:
        push    ($ra)
        push    ($s0)
        lw      $s0, pacman_locs
        lw      $t0, pacman_speed
        sub     $s0, $s0, $t0           # his new x
        beqz    $a0, left_is_clear
        move    $a0, $s0
        lw      $a1, pacman_locs + 4
        jal     get_bitmap_cell
        sle     $v0, $v0, $zero
        beqz    $v0, left_done
left_is_clear:
        lw      $t0, pacman_size
        add     $t1, $s0, $t0
        bgtz    $t1, left_move          # his right column still shows
        lw      $s0, maze_size
        sub     $s0, $s0, $t0
left_move:
        sw      $s0, pacman_locs
        jal     place_pacman
        li      $v0, 1
left_done:
        pop     ($s0)
        pop     ($ra)
        jr      $ra

move_pacman_right:
        push    ($ra)
        push    ($s0)
        lw      $s0, pacman_locs
        lw      $t0, pacman_speed
        add     $s0, $s0, $t0           # his new x
        beqz    $a0, right_is_clear
        lw      $a0, pacman_size
        add     $a0, $a0, $s0
        addi    $a0, $a0, -1            # his right column
        lw      $a1, pacman_locs + 4
        jal     get_bitmap_cell
        sle     $v0, $v0, $zero
        beqz    $v0, right_done
right_is_clear:
        lw      $t0, maze_size
        blt     $s0, $t0, right_move    # his left column still shows
        li      $s0, 0
right_move:
        sw      $s0, pacman_locs
        jal     place_pacman
        li      $v0, 1
right_done:
        pop     ($s0)
        pop     ($ra)
        jr      $ra

# Returns in $v0 what is at the pixel ($a0, $a1): 1 for a wall, 0 for a path, or
# -1 outside the maze.
get_bitmap_cell:
        li      $v0, -1
        lw      $t0, maze_size
        bgeu    $a0, $t0, cell_done     # unsigned, a negative x is too large
        lw      $t0, maze_size + 4
        bgeu    $a1, $t0, cell_done
        lw      $t0, grid_cell_size
        div     $t1, $a0, $t0           # the column
        lw      $t0, grid_cell_size + 4
        div     $t2, $a1, $t0           # the row
        lw      $t0, grid_col_num
        mul     $t2, $t2, $t0
        add     $t2, $t2, $t1
        lb      $v0, maze_bitmap($t2)
cell_done:
        jr      $ra

# Shows Pac-Man at pacman_locs.
place_pacman:
        lw      $a0, pacman_id
        lw      $a1, pacman_locs
        lw      $a2, pacman_locs + 4
        li      $a3, PACMAN
        service (PLACE_OBJECT)
        jr      $ra

# ---------------------------------------------------------------- Collisions

# Task 4. Returns 1 in $v0 if rectangles A and B share any pixel, and 0 if not.
# The caller pushes these eight words, and pops them afterwards. Each edge is
# part of its rectangle, and may be negative.
#
#       28($sp)  A's left       12($sp)  B's left
#       24($sp)  A's top         8($sp)  B's top
#       20($sp)  A's right       4($sp)  B's right
#       16($sp)  A's bottom      0($sp)  B's bottom
check_intersection:
        # BEGIN SOLUTION
        li      $v0, 0
        lw      $t0, 28($sp)
        lw      $t1, 4($sp)
        bgt     $t0, $t1, intersection_done     # A is right of B
        lw      $t0, 20($sp)
        lw      $t1, 12($sp)
        blt     $t0, $t1, intersection_done     # A is left of B
        lw      $t0, 24($sp)
        lw      $t1, 0($sp)
        bgt     $t0, $t1, intersection_done     # A is below B
        lw      $t0, 16($sp)
        lw      $t1, 8($sp)
        blt     $t0, $t1, intersection_done     # A is above B
        li      $v0, 1
intersection_done:
        # END SOLUTION
        jr      $ra

        # BEGIN SOLUTION
# Pushes the four edges of an object. Changes the two registers.
        .macro  push_rectangle (%x, %y, %size)
        push    (%x)
        push    (%y)
        lw      $t9, %size
        add     %x, %x, $t9
        addi    %x, %x, -1
        push    (%x)
        lw      $t9, %size + 4
        add     %y, %y, $t9
        addi    %y, %y, -1
        push    (%y)
        .end_macro

# Sets $v0 to whether Pac-Man touches an object at ($a0, $a1).
        .macro  touches_pacman (%size)
        lw      $t0, pacman_locs
        lw      $t1, pacman_locs + 4
        push_rectangle ($t0, $t1, pacman_size)
        push_rectangle ($a0, $a1, %size)
        jal     check_intersection
        addi    $sp, $sp, 32
        .end_macro
        # END SOLUTION

# Task 5. Eats the first score point, if any, that check_intersection says
# Pac-Man touches: adds its value to game_score, shows the new score, and calls
# remove_score_point. A point whose x is HIDDEN has been eaten already.
check_scorepoint_collisions:
        # BEGIN SOLUTION
        push    ($ra)
        push    ($s0)
        li      $s0, -1                 # k
eat_next:
        addi    $s0, $s0, 1
        lw      $t0, scorepoint_num
        bge     $s0, $t0, eat_done
        sll     $t0, $s0, 3
        lw      $a0, scorepoint_locs($t0)
        beq     $a0, HIDDEN, eat_next
        lw      $a1, scorepoint_locs + 4($t0)
        touches_pacman (scorepoint_size)
        beqz    $v0, eat_next

        sll     $t0, $s0, 2
        lw      $t0, scorepoint_sv($t0)
        lw      $a0, game_score
        add     $a0, $a0, $t0
        sw      $a0, game_score
        service (SHOW_SCORE)
        move    $a0, $s0
        jal     remove_score_point
eat_done:
        pop     ($s0)
        pop     ($ra)
        # END SOLUTION
        jr      $ra

# Takes point k, which is in $a0, out of the game.
remove_score_point:
        sll     $t0, $a0, 3
        li      $a1, HIDDEN
        sw      $a1, scorepoint_locs($t0)
        lw      $a2, scorepoint_locs + 4($t0)
        lw      $t0, scorepoint_base
        add     $a0, $a0, $t0
        li      $a3, SCORE_POINT
        service (PLACE_OBJECT)
        lw      $t0, remaining_sp_num
        addi    $t0, $t0, -1
        sw      $t0, remaining_sp_num
        play    (EAT_SOUND, ONCE)
        jr      $ra

# Task 6. Returns 1 in $v0 if check_intersection says that Pac-Man touches any
# ghost, and 0 if not.
check_ghost_collisions:
        li      $v0, 0
        # BEGIN SOLUTION
        push    ($ra)
        push    ($s0)
        lw      $s0, ghost_num          # how many are still to check
caught_loop:
        beqz    $s0, caught_done
        addi    $s0, $s0, -1
        lw      $a0, ghost_base
        add     $a0, $a0, $s0
        service (FIND_GHOST)
        move    $a0, $v0
        move    $a1, $v1
        touches_pacman (ghost_size)
        beqz    $v0, caught_loop
caught_done:
        pop     ($s0)
        pop     ($ra)
        # END SOLUTION
        jr      $ra

# ---------------------------------------------------------------- Quiz and shield

trigger_quiz:
        switch  (QUIZ, ON)
        sw      $v0, quiz_answer
        li      $t0, QUIZ_ITERATIONS
        sw      $t0, quiz_time
        jr      $ra

# One iteration of the quiz, which ends with an answer or when time runs out.
process_quiz_input:
        lw      $t0, input_key
        addi    $t0, $t0, -48           # '1' becomes 1
        blez    $t0, quiz_wait
        ble     $t0, 4, quiz_end
quiz_wait:
        lw      $t1, quiz_time
        addi    $t1, $t1, -1
        sw      $t1, quiz_time
        beqz    $t1, quiz_end
        bne     $t1, QUIZ_WARNING, quiz_done
        switch  (QUIZ, ENDING)
quiz_done:
        jr      $ra
quiz_end:
        sw      $zero, quiz_time
        switch  (QUIZ, OFF)
        lw      $t1, quiz_answer
        beq     $t0, $t1, raise_shield  # both of these return to our caller
        j       lose_life

# If he has another life, Pac-Man starts it in any cell that is free of ghosts.
lose_life:
        push    ($ra)
        lw      $t0, lives
        addi    $t0, $t0, -1
        sw      $t0, lives
        beqz    $t0, life_done
        play    (HURT_SOUND, ONCE)
        sw      $zero, move_iteration
        sw      $zero, next_move
life_find_cell:
        service (RANDOM_PATH)
        sw      $v0, pacman_locs
        sw      $v1, pacman_locs + 4
        jal     check_ghost_collisions
        bnez    $v0, life_find_cell
        jal     place_pacman
life_done:
        pop     ($ra)
        jr      $ra

raise_shield:
        li      $t0, SHIELD_STEPS
        sw      $t0, shield_time
        switch  (SHIELD, ON)
        jr      $ra

# The shield wears out a little with each step that Pac-Man takes.
update_shield_status:
        lw      $t0, shield_time
        beqz    $t0, shield_done
        addi    $t0, $t0, -1
        sw      $t0, shield_time
        beqz    $t0, shield_gone
        bne     $t0, SHIELD_WARNING, shield_done
        switch  (SHIELD, ENDING)
shield_done:
        jr      $ra
shield_gone:
        switch  (SHIELD, OFF)
        play    (SHIELD_SOUND, ONCE)
        jr      $ra
