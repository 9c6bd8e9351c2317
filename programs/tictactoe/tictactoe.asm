; Tic-tac-toe for two players, on PennSim's screen. Keys 1 to 9 choose a cell.
;
; The file has three parts: the main program, the drawing, and the rules of the
; game, which are yours to write. The pictures are in bitmaps.asm.
;
; A subroutine leaves every register as it found it, except R7 and any that it
; answers in. It saves those that it needs on a stack, whose top R6 points at.
; JSR and traps overwrite R7, so a subroutine that uses either saves R7 too.

        .ORIG x3000

; ==============================================================================
; The main program. R5 is the player whose turn it is: 1 for X, -1 for O.
; ==============================================================================

MAIN    LD R6, STACK
        LEA R0, WELCOME
        PUTS                    ; PennSim lets a program draw only after a trap

NEW_GAME
        JSR CLEAR_BOARD
        JSR DRAW_BOARD
        AND R5, R5, #0
        ADD R5, R5, #1

TURN    LEA R0, X_TO_PLAY
        LEA R1, O_TO_PLAY
        JSR SAY_FOR_PLAYER
        LEA R0, HOW_TO_PLAY
        LD R1, LOWER_LINE
        LD R2, GREY
        JSR DRAW_TEXT

CHOOSE  GETC
        JSR CELL_FOR_KEY
        ADD R4, R0, #0          ; R4 is the chosen cell
        BRn CHOOSE
        ADD R1, R5, #0
        JSR PLACE_MARK
        ADD R0, R0, #0
        BRp PLACED
        LEA R0, TAKEN
        LD R1, LOWER_LINE
        LD R2, AMBER
        JSR SAY
        BRnzp CHOOSE

PLACED  ADD R0, R4, #0
        AND R2, R2, #0          ; on black
        JSR DRAW_CELL
        JSR FIND_WIN
        ADD R4, R0, #0          ; R4 is the winning line, if there is one
        BRnp WON
        JSR IS_FULL
        ADD R0, R0, #0
        BRp DRAWN
        ADD R0, R5, #0
        JSR OTHER_PLAYER
        ADD R5, R0, #0
        BRnzp TURN

WON     LD R2, GREEN
        LDR R0, R4, #0
        JSR DRAW_CELL
        LDR R0, R4, #1
        JSR DRAW_CELL
        LDR R0, R4, #2
        JSR DRAW_CELL
        LEA R0, X_WINS
        LEA R1, O_WINS
        JSR SAY_FOR_PLAYER
        BRnzp GAME_OVER

DRAWN   LEA R0, A_DRAW
        LD R1, UPPER_LINE
        LD R2, AMBER
        JSR SAY

GAME_OVER
        LEA R0, AGAIN
        LD R1, LOWER_LINE
        LD R2, WHITE
        JSR SAY
ASK     GETC
        LD R1, CAPITALS
        AND R0, R0, R1
        LD R1, MINUS_Y
        ADD R1, R0, R1
        BRz NEW_GAME
        LD R1, MINUS_N
        ADD R1, R0, R1
        BRnp ASK
        HALT

STACK       .FILL xC000         ; it grows down from just below the screen
CAPITALS    .FILL xFFDF         ; a small letter with this bit cleared is a capital
MINUS_Y     .FILL #-89
MINUS_N     .FILL #-78

WELCOME     .STRINGZ "Tic-tac-toe: keys 1 to 9 choose a cell\n"
X_TO_PLAY   .STRINGZ "X to play"
O_TO_PLAY   .STRINGZ "O to play"
HOW_TO_PLAY .STRINGZ "Press a number"
TAKEN       .STRINGZ "That cell is taken"
X_WINS      .STRINGZ "X wins"
O_WINS      .STRINGZ "O wins"
A_DRAW      .STRINGZ "A draw"
AGAIN       .STRINGZ "Play again? Y or N"

; ==============================================================================
; Drawing. The screen is 128 pixels wide and 124 high, and the pixel at (x, y)
; is the word at xC000 + 128 * y + x. Such an address is called a place below.
; A colour has five bits each of red, green and blue.
; ==============================================================================

UPPER_LINE  .FILL xF480         ; (0, 105)
LOWER_LINE  .FILL xF980         ; (0, 115)

WHITE       .FILL x7FFF
GREY        .FILL x3E12
AMBER       .FILL x7F08
GREEN       .FILL x0D66
X_COLOUR    .FILL x7DAB
O_COLOUR    .FILL x231F

; Says the text at R0 if R5 is X, or that at R1 if it is O, in the player's colour.
SAY_FOR_PLAYER
        ADD R6, R6, #-4
        STR R0, R6, #0
        STR R1, R6, #1
        STR R2, R6, #2
        STR R7, R6, #3
        LD R2, X_COLOUR
        ADD R5, R5, #0
        BRp SAY_IT
        ADD R0, R1, #0
        LD R2, O_COLOUR
SAY_IT  LD R1, UPPER_LINE
        JSR SAY
        LDR R0, R6, #0
        LDR R1, R6, #1
        LDR R2, R6, #2
        LDR R7, R6, #3
        ADD R6, R6, #4
        RET

; Like DRAW_TEXT, but prints the text on the console too.
SAY     ADD R6, R6, #-2
        STR R0, R6, #0
        STR R7, R6, #1
        JSR DRAW_TEXT
        PUTS
        LD R0, NEW_LINE
        OUT
        LDR R0, R6, #0
        LDR R7, R6, #1
        ADD R6, R6, #2
        RET

NEW_LINE    .FILL x0A

; Wipes the line that starts at place R1, and draws the text at R0 in its middle,
; in colour R2. Each letter takes 6 pixels.
DRAW_TEXT
        ADD R6, R6, #-5
        STR R0, R6, #0
        STR R1, R6, #1
        STR R2, R6, #2
        STR R3, R6, #3
        STR R7, R6, #4
        ADD R0, R1, #0
        LD R1, WIDTH
        AND R2, R2, #0
        ADD R3, R2, #8
        JSR FILL_BOX
        LD R1, HALF_WIDTH
        ADD R0, R0, R1
        LDR R3, R6, #0
MEASURE LDR R1, R3, #0          ; start half a letter further left for each letter
        BRz MEASURED
        ADD R0, R0, #-3
        ADD R3, R3, #1
        BRnzp MEASURE
MEASURED
        LDR R2, R6, #2
        LDR R3, R6, #0
LETTER  LDR R1, R3, #0
        BRz TEXT_DONE
        LD R7, FIVE_BITS
        AND R1, R1, R7
        LD R7, LETTERS
        ADD R1, R1, R1          ; times 8, the words in a bitmap
        ADD R1, R1, R1
        ADD R1, R1, R1
        ADD R1, R1, R7
        JSR DRAW_BITMAP
        ADD R0, R0, #6
        ADD R3, R3, #1
        BRnzp LETTER
TEXT_DONE
        LDR R0, R6, #0
        LDR R1, R6, #1
        LDR R3, R6, #3
        LDR R7, R6, #4
        ADD R6, R6, #5
        RET

HALF_WIDTH  .FILL #64
FIVE_BITS   .FILL x1F
LETTERS     .FILL x40A8

; Draws the grid and all nine cells.
DRAW_BOARD
        ADD R6, R6, #-5
        STR R0, R6, #0
        STR R1, R6, #1
        STR R2, R6, #2
        STR R3, R6, #3
        STR R7, R6, #4
        LD R2, WHITE
        LD R1, THICKNESS
        LD R3, BOARD_SIZE
        LD R0, LEFT_BAR
        JSR FILL_BOX
        LD R0, RIGHT_BAR
        JSR FILL_BOX
        LD R1, BOARD_SIZE
        LD R3, THICKNESS
        LD R0, TOP_BAR
        JSR FILL_BOX
        LD R0, BOTTOM_BAR
        JSR FILL_BOX
        AND R2, R2, #0          ; on black
        ADD R0, R2, #8
NEXT_CELL
        JSR DRAW_CELL
        ADD R0, R0, #-1
        BRzp NEXT_CELL
        LDR R0, R6, #0
        LDR R1, R6, #1
        LDR R2, R6, #2
        LDR R3, R6, #3
        LDR R7, R6, #4
        ADD R6, R6, #5
        RET

THICKNESS   .FILL #2
BOARD_SIZE  .FILL #100
LEFT_BAR    .FILL xC12E         ; (46, 2)
RIGHT_BAR   .FILL xC150         ; (80, 2)
TOP_BAR     .FILL xD10E         ; (14, 34)
BOTTOM_BAR  .FILL xE20E         ; (14, 68)

; Draws cell R0 on a background of colour R2: its mark, or else its number.
DRAW_CELL
        ADD R6, R6, #-5
        STR R0, R6, #0
        STR R1, R6, #1
        STR R2, R6, #2
        STR R3, R6, #3
        STR R7, R6, #4
        LEA R1, CORNERS
        ADD R1, R1, R0
        LDR R0, R1, #0
        LD R1, CELL_SIZE
        LD R3, CELL_SIZE
        JSR FILL_BOX
        LDR R3, R6, #0
        LD R1, BOARD_ADDRESS
        ADD R1, R1, R3
        LDR R1, R1, #0
        BRp DRAW_X
        BRn DRAW_O
        LD R1, TO_NUMBER
        ADD R0, R0, R1
        ADD R3, R3, R3          ; times 8, the words in a bitmap
        ADD R3, R3, R3
        ADD R3, R3, R3
        LD R1, NUMBERS
        ADD R1, R1, R3
        LD R2, GREY
        JSR DRAW_BITMAP
        BRnzp CELL_DONE
DRAW_X  LD R1, X_BITMAPS
        LD R2, X_COLOUR
        BRnzp DRAW_MARK
DRAW_O  LD R1, O_BITMAPS
        LD R2, O_COLOUR
DRAW_MARK
        LEA R3, PIECES
PIECE   LDR R7, R3, #0
        BRz CELL_DONE
        ADD R0, R0, R7
        JSR DRAW_BITMAP
        ADD R1, R1, #8
        ADD R3, R3, #1
        BRnzp PIECE
CELL_DONE
        LDR R0, R6, #0
        LDR R1, R6, #1
        LDR R2, R6, #2
        LDR R3, R6, #3
        LDR R7, R6, #4
        ADD R6, R6, #5
        RET

BOARD_ADDRESS .FILL BOARD       ; too far from here for LEA
CELL_SIZE   .FILL #32
TO_NUMBER   .FILL #1544         ; 8 across and 12 down
NUMBERS     .FILL x4000
X_BITMAPS   .FILL x4048
O_BITMAPS   .FILL x4078

; The way from a cell's corner to each of a mark's six bitmaps in turn.
PIECES  .FILL #512              ; 4 down
        .FILL #1024             ; 8 down
        .FILL #1024
        .FILL #-2032            ; 16 across and 16 up
        .FILL #1024
        .FILL #1024
        .FILL #0

CORNERS .FILL xC10E             ; (14, 2)
        .FILL xC130             ; (48, 2)
        .FILL xC152             ; (82, 2)
        .FILL xD20E             ; (14, 36)
        .FILL xD230
        .FILL xD252
        .FILL xE30E             ; (14, 70)
        .FILL xE330
        .FILL xE352

; Fills a box R1 wide and R3 high, whose top left is at place R0, with colour R2.
FILL_BOX
        ADD R6, R6, #-3
        STR R0, R6, #0
        STR R3, R6, #1
        STR R4, R6, #2
BOX_ROW ADD R4, R1, #0          ; R4 is the pixels left in this row
BOX_PIXEL
        STR R2, R0, #0
        ADD R0, R0, #1
        ADD R4, R4, #-1
        BRp BOX_PIXEL
        NOT R4, R1              ; back to the left edge
        ADD R4, R4, #1
        ADD R0, R0, R4
        LD R4, WIDTH            ; and down
        ADD R0, R0, R4
        ADD R3, R3, #-1
        BRp BOX_ROW
        LDR R0, R6, #0
        LDR R3, R6, #1
        LDR R4, R6, #2
        ADD R6, R6, #3
        RET

WIDTH   .FILL #128

; Draws the bitmap at R1, with its top left at place R0, in colour R2.
; The LC-3 cannot shift right, so a table of masks picks out each bit.
DRAW_BITMAP
        ADD R6, R6, #-6
        STR R0, R6, #0
        STR R1, R6, #1
        STR R3, R6, #2
        STR R4, R6, #3
        STR R5, R6, #4
        STR R7, R6, #5
        AND R3, R3, #0
        ADD R3, R3, #8          ; R3 is the rows left
ROW     LEA R4, MASKS           ; R4 points at this pixel's mask
        LDR R7, R1, #0          ; R7 is this row's bits
PIXEL   LDR R5, R4, #0
        BRz ROW_DONE
        AND R5, R5, R7
        BRz SKIP
        STR R2, R0, #0
SKIP    ADD R0, R0, #1
        ADD R4, R4, #1
        BRnzp PIXEL
ROW_DONE
        LD R5, TO_NEXT_ROW
        ADD R0, R0, R5
        ADD R1, R1, #1
        ADD R3, R3, #-1
        BRp ROW
        LDR R0, R6, #0
        LDR R1, R6, #1
        LDR R3, R6, #2
        LDR R4, R6, #3
        LDR R5, R6, #4
        LDR R7, R6, #5
        ADD R6, R6, #6
        RET

TO_NEXT_ROW .FILL #112          ; 1 down and 16 back

MASKS   .FILL x8000
        .FILL x4000
        .FILL x2000
        .FILL x1000
        .FILL x0800
        .FILL x0400
        .FILL x0200
        .FILL x0100
        .FILL x0080
        .FILL x0040
        .FILL x0020
        .FILL x0010
        .FILL x0008
        .FILL x0004
        .FILL x0002
        .FILL x0001
        .FILL #0                ; the end of a row

; ==============================================================================
; The rules. Cells are counted from 0:      0 | 1 | 2
; key 1 chooses cell 0, and so on.          3 | 4 | 5
;                                           6 | 7 | 8
; ==============================================================================

; Each cell holds 1 for X, -1 for O, or 0 if it is empty.
BOARD   .BLKW #9

; The eight lines that win, three cells each.
LINES   .FILL #0                ; the rows
        .FILL #1
        .FILL #2
        .FILL #3
        .FILL #4
        .FILL #5
        .FILL #6
        .FILL #7
        .FILL #8
        .FILL #0                ; the columns
        .FILL #3
        .FILL #6
        .FILL #1
        .FILL #4
        .FILL #7
        .FILL #2
        .FILL #5
        .FILL #8
        .FILL #0                ; the diagonals
        .FILL #4
        .FILL #8
        .FILL #2
        .FILL #4
        .FILL #6

; R0 is a player, 1 or -1. Answers with the other one, in R0.
OTHER_PLAYER
        ; BEGIN SOLUTION
        NOT R0, R0
        ADD R0, R0, #1
        ; END SOLUTION
        RET

; Empties all nine cells of BOARD.
CLEAR_BOARD
        ; BEGIN SOLUTION
        ADD R6, R6, #-3
        STR R0, R6, #0
        STR R1, R6, #1
        STR R2, R6, #2
        LEA R0, BOARD
        AND R1, R1, #0
        ADD R2, R1, #9          ; R2 is the cells left
CLEAR   STR R1, R0, #0
        ADD R0, R0, #1
        ADD R2, R2, #-1
        BRp CLEAR
        LDR R0, R6, #0
        LDR R1, R6, #1
        LDR R2, R6, #2
        ADD R6, R6, #3
        ; END SOLUTION
        RET

; R0 is a key's ASCII code. Answers in R0 with the cell that it chooses, from 0
; for '1' (x31) to 8 for '9', or with -1 for any other key.
CELL_FOR_KEY
        ; BEGIN SOLUTION
        ADD R6, R6, #-1
        STR R1, R6, #0
        LD R1, MINUS_ONE_KEY
        ADD R0, R0, R1
        BRn NO_CELL
        ADD R1, R0, #-9
        BRn KEY_DONE
NO_CELL AND R0, R0, #0
        ADD R0, R0, #-1
        BRnzp KEY_DONE
MINUS_ONE_KEY .FILL #-49
KEY_DONE
        LDR R1, R6, #0
        ADD R6, R6, #1
        ; END SOLUTION
        RET

; If cell R0 is empty, puts player R1's mark in it and answers 1, in R0.
; If it is taken, changes nothing and answers 0.
PLACE_MARK
        ; BEGIN SOLUTION
        ADD R6, R6, #-2
        STR R2, R6, #0
        STR R3, R6, #1
        LEA R2, BOARD
        ADD R2, R2, R0          ; R2 points at the cell
        AND R0, R0, #0
        LDR R3, R2, #0
        BRnp PLACE_DONE
        STR R1, R2, #0
        ADD R0, R0, #1
PLACE_DONE
        LDR R2, R6, #0
        LDR R3, R6, #1
        ADD R6, R6, #2
        ; END SOLUTION
        RET

; Answers in R0 with 1 if no cell is empty, and otherwise with 0.
IS_FULL
        ; BEGIN SOLUTION
        ADD R6, R6, #-3
        STR R1, R6, #0
        STR R2, R6, #1
        STR R3, R6, #2
        LEA R1, BOARD
        AND R0, R0, #0
        ADD R2, R0, #9          ; R2 is the cells left
LOOK    LDR R3, R1, #0
        BRz FULL_DONE
        ADD R1, R1, #1
        ADD R2, R2, #-1
        BRp LOOK
        ADD R0, R0, #1
FULL_DONE
        LDR R1, R6, #0
        LDR R2, R6, #1
        LDR R3, R6, #2
        ADD R6, R6, #3
        ; END SOLUTION
        RET

; R0 is the address of three cell numbers, such as one of LINES. Answers in R0
; with the player who has all three of those cells, or with 0 if neither has.
LINE_OWNER
        ; BEGIN SOLUTION
        ADD R6, R6, #-3
        STR R1, R6, #0
        STR R2, R6, #1
        STR R3, R6, #2
        LEA R1, BOARD
        LDR R2, R0, #0          ; R2 adds up the three cells
        ADD R2, R2, R1
        LDR R2, R2, #0
        LDR R3, R0, #1
        ADD R3, R3, R1
        LDR R3, R3, #0
        ADD R2, R2, R3
        LDR R3, R0, #2
        ADD R3, R3, R1
        LDR R3, R3, #0
        ADD R2, R2, R3
        ADD R0, R3, #0          ; if the three are alike, any of them is the answer
        ADD R1, R2, #-3
        BRz OWNER_DONE
        ADD R1, R2, #3
        BRz OWNER_DONE
        AND R0, R0, #0
OWNER_DONE
        LDR R1, R6, #0
        LDR R2, R6, #1
        LDR R3, R6, #2
        ADD R6, R6, #3
        ; END SOLUTION
        RET

; Answers in R0 with the address of the first of LINES that a player owns, or
; with 0 if nobody has won. Use LINE_OWNER.
FIND_WIN
        ; BEGIN SOLUTION
        ADD R6, R6, #-3
        STR R1, R6, #0
        STR R2, R6, #1
        STR R7, R6, #2
        LEA R1, LINES           ; R1 is the line to try
        AND R2, R2, #0
        ADD R2, R2, #8          ; R2 is the lines left
TRY     ADD R0, R1, #0
        JSR LINE_OWNER
        ADD R0, R0, #0
        BRnp WIN_DONE
        ADD R1, R1, #3
        ADD R2, R2, #-1
        BRp TRY
        AND R1, R1, #0
WIN_DONE
        ADD R0, R1, #0
        LDR R1, R6, #0
        LDR R2, R6, #1
        LDR R7, R6, #2
        ADD R6, R6, #3
        ; END SOLUTION
        RET

        .END
