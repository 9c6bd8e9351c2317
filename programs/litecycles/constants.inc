; The constants of LiteCycles. Put any of your own in your program, not here.

; Characters
BEEP            equ     7
LF              equ     10
CR              equ     13
ESCKEY          equ     27
SPACE           equ     32

; Scan codes: W, S, A and D for player 1, and the keypad's 8, 2, 4 and 6 for player 2
P1_U            equ     11h
P1_D            equ     1Fh
P1_L            equ     1Eh
P1_R            equ     20h
P2_U            equ     48h
P2_D            equ     50h
P2_L            equ     4Bh
P2_R            equ     4Dh

; Directions
UP              equ     0
DOWN            equ     1
LEFT            equ     2
RIGHT           equ     3

; What a cell of the grid can hold
GRIDSPACE       equ     0
P1WALL          equ     1
P2WALL          equ     2
GRIDWALL        equ     3

; Columns and rows. The grid is at the screen's top left, and the status line is under it.
SCREENSIZE_X    equ     80
SCREENSIZE_Y    equ     50
GRIDSIZE_X      equ     80
GRIDSIZE_Y      equ     49

; Each cell of the screen is a word: a symbol in the low byte, and its colours in the high one.
PLAYERSYMBOL    equ     0DBh            ; a solid block
CRASHSYMBOL     equ     0Fh             ; a star
GRIDATTR        equ     01h             ; blue
TEXTATTR        equ     02h             ; green
CRASHATTR       equ     0Eh             ; yellow
P1ATTR          equ     79h             ; bright blue, on grey
P2ATTR          equ     74h             ; red, on grey
