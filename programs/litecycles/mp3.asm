; LiteCycles: two riders leave walls behind them, and the first to hit a wall loses the round.
;
; The comment above each routine says what it must do. Until you write one, LIBMP3's is used,
; so the game always plays. Every routine is near, and leaves each register as it found it,
; unless it answers in that register.

        include constants.inc

        extrn   binasc:near, dspmsg:near, rsave:near, rrest:near        ; from LIB291
        extrn   mp3xit:near                                             ; from LIBMP3

; EXTERNDEF means "this file's, if it has one, and otherwise the library's".
        externdef GameMain:near, DrawScreen:near, ResetGrid:near, DrawCycles:near
        externdef SetPlayerPos:near, SetGameSpeed:near
        externdef P1Control:near, P2Control:near, AI291:near
        externdef InstTimer:near, DeInstTimer:near, MyTimerHandler:near
        externdef InstKey:near, DeInstKey:near, MyKeyHandler:near

stkseg  segment stack
        dw      256 dup (?)
stkseg  ends

cseg    segment public 'CODE'
        assume  cs:cseg, ds:cseg, ss:stkseg, es:nothing

; ==============================================================================
; Variables. The library and the tests use them too, so keep their names and sizes.
; ==============================================================================

        public  StartMsg, CrashedMsg, WonRoundMsg, AndMsg, BothCrashedMsg, CollidedMsg
        public  SpaceMsg, RoundInfoMsg, Blank8Msg, p1Name, p2Name, pbuf
        public  grid, p1X, p1Y, p2X, p2Y, p1Dir, p2Dir, p1Score, p2Score
        public  round, playerPosState, gameSpeed
        public  p1KeyDir, p2KeyDir, escPressed, spcPressed, timerCount, oldTimerV, oldKeyV

StartMsg        db      CR, LF
                db      '  L I T E C Y C L E S', CR, LF, LF
                db      '  Your cycle leaves a wall behind it. Hit any wall, and you lose.', CR, LF, LF
                db      '  Blue steers with W, A, S and D.', CR, LF, LF
                db      '  Red is the computer, until P2Control gives it to the keypad.', CR, LF, LF
                db      '  Space starts a round, and Esc quits.', CR, LF, '$'
CrashedMsg      db      ' crashed!$'
WonRoundMsg     db      ' won round $'
AndMsg          db      ' and $'
BothCrashedMsg  db      ' both crashed!$'
CollidedMsg     db      ' collided!$'
SpaceMsg        db      'Space rides again, and Esc quits.$'
RoundInfoMsg    db      '    Round:$'
Blank8Msg       db      8 dup (' '), '$'
p1Name          db      'Player1 $'     ; always eight characters
p2Name          db      'Player2 $'
pbuf            db      7 dup (?)       ; for binasc

grid            db      GRIDSIZE_X * GRIDSIZE_Y dup (?) ; row by row, from the top left
p1X             db      ?               ; the cell that each cycle is in
p1Y             db      ?
p2X             db      ?
p2Y             db      ?
p1Dir           db      UP              ; the way that each is going
p2Dir           db      UP
p1Score         dw      0               ; rounds won
p2Score         dw      0
round           dw      1
playerPosState  db      0               ; which of the four starts is next
gameSpeed       db      24              ; timer ticks to a step, so less is faster

p1KeyDir        db      UP              ; the way that each player last asked to go
p2KeyDir        db      UP
escPressed      db      0               ; the handler sets these to 1, and their user clears them
spcPressed      db      0
timerCount      db      0               ; the handler adds 1 to it, 72.8 times a second
oldTimerV       dd      ?               ; far pointers to the handlers that ours replace
oldKeyV         dd      ?

; ==============================================================================
; The game
; ==============================================================================

; GameMain (8 points) plays until Esc is pressed, which may be at any time.
;   It installs both handlers, prints StartMsg, and waits for the space bar.
;   A round starts with ResetGrid, DrawScreen and SetPlayerPos. Then, each time that timerCount
;   reaches gameSpeed, it calls P1Control, P2Control and DrawCycles, until someone crashes.
;   It then shows one of these, and SpaceMsg:
;       a name and CrashedMsg, and the other's name and WonRoundMsg; that one scores a point
;       p1Name, AndMsg, p2Name, and BothCrashedMsg or CollidedMsg; nobody scores
;   After a round it adds 1 to round, calls SetGameSpeed, and waits for the space bar.
;   It removes both handlers before it returns.
; BEGIN SOLUTION
P1_CRASHED      equ     001b            ; the bits of DrawCycles' answer
P2_CRASHED      equ     010b
COLLISION       equ     100b

SCREEN_SEGMENT  equ     0B800h
ROW_BYTES       equ     2 * SCREENSIZE_X
NEWS_PLACE      equ     10 * ROW_BYTES + 2 * 15

GameMain proc near
        call    rsave
        mov     escPressed, 0
        call    InstTimer
        call    InstKey
        mov     dx, offset StartMsg
        call    dspmsg

nextRound:
        call    WaitForSpace
        cmp     escPressed, 0
        jne     gameOver
        call    ResetGrid
        call    DrawScreen
        call    SetPlayerPos
        mov     timerCount, 0

nextStep:
        cmp     escPressed, 0
        jne     gameOver
        mov     al, timerCount
        cmp     al, gameSpeed
        jb      nextStep
        mov     timerCount, 0
        call    AskPlayers
        call    DrawCycles
        test    al, al
        jz      nextStep

        call    ScoreRound
        inc     round
        call    SetGameSpeed
        jmp     nextRound

gameOver:
        call    DeInstKey
        call    DeInstTimer
        call    rrest
        ret
GameMain endp

; Returns when the space bar or Esc is pressed.
WaitForSpace proc near
        mov     spcPressed, 0           ; a press during the round does not count
noKeyYet:
        cmp     escPressed, 0
        jne     keyCame
        cmp     spcPressed, 0
        je      noKeyYet
keyCame:
        ret
WaitForSpace endp

; Has each player choose a direction.
AskPlayers proc near
        call    rsave
        mov     si, offset grid
        mov     dh, p1X
        mov     dl, p1Y
        mov     ch, p2X
        mov     cl, p2Y
        call    P1Control
        xchg    cx, dx
        call    P2Control
        call    rrest
        ret
AskPlayers endp

; Gives the winner a point, if there is one, and tells how the round ended.
; In: AL = DrawCycles' answer
ScoreRound proc near
        call    rsave
        mov     di, SCREEN_SEGMENT
        mov     es, di
        mov     di, NEWS_PLACE
        cmp     al, P1_CRASHED
        je      p2Won
        cmp     al, P2_CRASHED
        je      p1Won

        mov     si, offset p1Name
        call    PutText
        mov     si, offset AndMsg
        call    PutText
        mov     si, offset p2Name
        call    PutText
        mov     si, offset BothCrashedMsg
        test    al, COLLISION
        jz      lastWords
        mov     si, offset CollidedMsg
        jmp     lastWords

p1Won:  inc     p1Score
        mov     si, offset p2Name       ; SI is the loser, and BX the winner
        mov     bx, offset p1Name
        jmp     someoneWon
p2Won:  inc     p2Score
        mov     si, offset p1Name
        mov     bx, offset p2Name
        sub     di, 2 * 5               ; this news starts five columns further left
someoneWon:
        push    di
        call    PutText
        mov     si, offset CrashedMsg
        call    PutText
        pop     di
        add     di, 2 * ROW_BYTES
        mov     si, bx
        call    PutText
        mov     si, offset WonRoundMsg

lastWords:
        call    PutText
        mov     di, NEWS_PLACE + 4 * ROW_BYTES
        mov     si, offset SpaceMsg
        call    PutText
        call    rrest
        ret
ScoreRound endp
; END SOLUTION

; DrawScreen (5 points) draws an empty arena, straight into video memory at B800h:0.
;   The grid's edge is a frame of double lines in GRIDATTR, and inside it is blank.
;   The row under it, in TEXTATTR, shows RoundInfoMsg, round, p1Name, p1Score, p2Name and p2Score.
; It may change pbuf.
; BEGIN SOLUTION
;                       left  middle right
topSymbols      db      0C9h, 0CDh, 0BBh
innerSymbols    db      0BAh, SPACE, 0BAh
bottomSymbols   db      0C8h, 0CDh, 0BCh

DrawScreen proc near
        call    rsave
        mov     di, SCREEN_SEGMENT
        mov     es, di
        xor     di, di
        mov     si, offset topSymbols
        call    PutRow
        mov     si, offset innerSymbols
        mov     cx, GRIDSIZE_Y - 2
innerRow:
        call    PutRow
        loop    innerRow
        mov     si, offset bottomSymbols
        call    PutRow

        mov     ax, TEXTATTR * 100h + SPACE
        mov     cx, SCREENSIZE_X
        rep     stosw
        sub     di, ROW_BYTES
        mov     si, offset RoundInfoMsg
        mov     ax, round
        call    PutFigure
        mov     si, offset p1Name
        mov     ax, p1Score
        call    PutFigure
        mov     si, offset p2Name
        mov     ax, p2Score
        call    PutFigure
        call    rrest
        ret
DrawScreen endp

; Draws one row of the arena.
; In:  ES:DI = where, SI = the offset of its left, middle and right symbols
; Out: DI = the start of the next row
PutRow  proc near
        push    ax
        push    cx
        cld
        mov     ah, GRIDATTR
        mov     al, [si]
        stosw
        mov     al, [si + 1]
        mov     cx, GRIDSIZE_X - 2
        rep     stosw
        mov     al, [si + 2]
        stosw
        add     di, ROW_BYTES - 2 * GRIDSIZE_X
        pop     cx
        pop     ax
        ret
PutRow  endp

; Draws a caption, a number and a gap.
; In:  ES:DI = where, SI = the offset of the caption, AX = the number
; Out: DI = just after them
PutFigure proc near
        push    bx
        push    cx
        push    si
        call    PutText
        mov     bx, offset pbuf
        call    binasc
        mov     si, offset pbuf
        call    PutText
        mov     si, offset Blank8Msg
        call    PutText
        pop     si
        pop     cx
        pop     bx
        ret
PutFigure endp

; Draws a string that ends with '$'.
; In:  ES:DI = where, SI = its offset
; Out: DI = just after it
PutText proc near
        push    ax
        push    si
        cld
        mov     ah, TEXTATTR
nextLetter:
        lodsb
        cmp     al, '$'
        je      textDone
        stosw
        jmp     nextLetter
textDone:
        pop     si
        pop     ax
        ret
PutText endp
; END SOLUTION

; ResetGrid (3 points) fills the edge of grid with GRIDWALL, and the rest with GRIDSPACE.
; BEGIN SOLUTION
ResetGrid proc near
        call    rsave
        push    ds
        pop     es
        cld
        mov     di, offset grid         ; all wall at first
        mov     cx, GRIDSIZE_X * GRIDSIZE_Y
        mov     al, GRIDWALL
        rep     stosb

        mov     di, offset grid + GRIDSIZE_X + 1
        mov     dx, GRIDSIZE_Y - 2
        mov     al, GRIDSPACE
hollowRow:
        mov     cx, GRIDSIZE_X - 2
        rep     stosb
        add     di, 2                   ; past this row's right wall and the next one's left
        dec     dx
        jnz     hollowRow
        call    rrest
        ret
ResetGrid endp
; END SOLUTION

; SetPlayerPos (3 points) puts the cycles at the start that playerPosState names, and then moves
; playerPosState on: after 3 comes 0. Each direction goes in both p?Dir and p?KeyDir.
;       playerPosState  player 1        player 2
;       0               (9, 45) UP      (70, 45) UP
;       1               (29, 30) RIGHT  (50, 40) LEFT
;       2               (4, 45) RIGHT   (75, 35) UP
;       3               (35, 25) LEFT   (45, 26) RIGHT
; BEGIN SOLUTION
START_BYTES     equ     6
startTable      db      9, 45, UP,      70, 45, UP
                db      29, 30, RIGHT,  50, 40, LEFT
                db      4, 45, RIGHT,   75, 35, UP
                db      35, 25, LEFT,   45, 26, RIGHT

SetPlayerPos proc near
        push    ax
        push    si
        mov     al, START_BYTES
        mul     playerPosState
        mov     si, offset startTable
        add     si, ax
        cld
        lodsb
        mov     p1X, al
        lodsb
        mov     p1Y, al
        lodsb
        mov     p1Dir, al
        mov     p1KeyDir, al
        lodsb
        mov     p2X, al
        lodsb
        mov     p2Y, al
        lodsb
        mov     p2Dir, al
        mov     p2KeyDir, al

        inc     playerPosState
        and     playerPosState, 3       ; the remainder after dividing by 4
        pop     si
        pop     ax
        ret
SetPlayerPos endp
; END SOLUTION

; SetGameSpeed (3 points) makes gameSpeed 15/16 of what it was, rounded down. But 1 stays 1.
; BEGIN SOLUTION
SetGameSpeed proc near
        push    ax
        push    cx
        cmp     gameSpeed, 1
        je      speedDone
        mov     al, 15
        mul     gameSpeed
        mov     cl, 4                   ; each shift halves it
        shr     ax, cl
        mov     gameSpeed, al
speedDone:
        pop     cx
        pop     ax
        ret
SetGameSpeed endp
; END SOLUTION

; P1Control and P2Control (1.5 points each) choose a player's next direction. Each may take it
; from p1KeyDir or p2KeyDir, or else ask an AI. In LIBMP3, player 1 has the keys and AI291 is
; player 2.
; In:  DH, DL = this player's x and y; CH, CL = the other's; SI = the offset of grid
; Out: p1Dir or p2Dir
; BEGIN SOLUTION
P1Control proc near
        push    ax
        push    bx
        mov     bl, p1Dir
        mov     al, p1KeyDir            ; or `call AI291`, or `call AIasmlab`
        mov     p1Dir, al
        pop     bx
        pop     ax
        ret
P1Control endp

P2Control proc near
        push    ax
        push    bx
        mov     bl, p2Dir
        call    AI291                   ; or `call AIasmlab`, or `mov al, p2KeyDir`
        mov     p2Dir, al
        pop     bx
        pop     ax
        ret
P2Control endp
; END SOLUTION

; DrawCycles (8 points) moves each cycle one cell, in the direction of p1Dir or p2Dir.
;   If nobody crashes, each leaves P1WALL or P2WALL in its new cell of grid, and PLAYERSYMBOL on
;   the screen there, in P1ATTR or P2ATTR. Otherwise each crash gets CRASHSYMBOL, in CRASHATTR.
; Out: p1X, p1Y, p2X, p2Y and grid, if nobody crashed
;      AL = 0 for no crash, 1 if player 1 crashed, 2 if player 2 did, 3 if both did,
;           and any of 4 to 7 if both entered the same cell
; BEGIN SOLUTION
P1_CELL         equ     P1ATTR * 100h + PLAYERSYMBOL
P2_CELL         equ     P2ATTR * 100h + PLAYERSYMBOL
CRASH_CELL      equ     CRASHATTR * 100h + CRASHSYMBOL

;                       UP  DOWN LEFT RIGHT
xSteps          db      0,  0,   -1,  1
ySteps          db      -1, 1,   0,   0

DrawCycles proc near
        push    bx
        push    cx
        push    dx
        push    si
        push    di
        mov     si, offset grid
        xor     al, al

        mov     dh, p2X
        mov     dl, p2Y
        mov     bl, p2Dir
        call    TryStep
        jnc     p2Clear
        or      al, P2_CRASHED
p2Clear:
        mov     cx, dx                  ; CX is player 2's new cell, and DX will be player 1's
        mov     dh, p1X
        mov     dl, p1Y
        mov     bl, p1Dir
        call    TryStep
        jnc     p1Clear
        or      al, P1_CRASHED
p1Clear:
        cmp     cx, dx
        jne     apart
        mov     di, CRASH_CELL
        call    PutCell
        mov     al, COLLISION or P1_CRASHED or P2_CRASHED
apart:  test    al, al
        jnz     cyclesDone

        mov     p1X, dh
        mov     p1Y, dl
        call    FindCell
        mov     byte ptr [bx], P1WALL
        mov     di, P1_CELL
        call    PutCell
        mov     dx, cx
        mov     p2X, dh
        mov     p2Y, dl
        call    FindCell
        mov     byte ptr [bx], P2WALL
        mov     di, P2_CELL
        call    PutCell
cyclesDone:
        pop     di
        pop     si
        pop     dx
        pop     cx
        pop     bx
        ret
DrawCycles endp

; Finds the cell that a cycle is about to enter, and draws a crash there if it is a wall.
; In:  DH, DL = the cycle's x and y; BL = its direction; SI = the offset of grid
; Out: DH, DL = that cell; CF = 1 for a crash
TryStep proc near
        push    bx
        push    di
        call    StepOn
        call    FindCell
        cmp     byte ptr [bx], GRIDSPACE        ; which clears CF, if they are equal
        je      tried
        mov     di, CRASH_CELL
        call    PutCell
        stc
tried:  pop     di
        pop     bx
        ret
TryStep endp

; In:  DH, DL = x and y; BL = a direction
; Out: DH, DL = one cell that way
StepOn  proc near
        push    bx
        xor     bh, bh
        add     dh, xSteps[bx]
        add     dl, ySteps[bx]
        pop     bx
        ret
StepOn  endp

; In:  DH, DL = x and y; SI = the offset of a grid
; Out: BX = the offset of that cell
FindCell proc near
        push    ax
        mov     al, GRIDSIZE_X
        mul     dl
        add     al, dh
        adc     ah, 0
        mov     bx, si
        add     bx, ax
        pop     ax
        ret
FindCell endp

; Draws one cell of the screen.
; In: DH, DL = its x and y; DI = its colours and symbol
PutCell proc near
        call    rsave
        mov     ax, SCREEN_SEGMENT
        mov     es, ax
        mov     al, SCREENSIZE_X
        mul     dl
        add     al, dh
        adc     ah, 0
        mov     bx, ax
        shl     bx, 1
        mov     es:[bx], di
        call    rrest
        ret
PutCell endp
; END SOLUTION

; ==============================================================================
; Interrupts. A handler can start between any two instructions of any program, so it must
; leave every register as it was, and cannot know what DS holds.
; ==============================================================================

; InstTimer (2 points) saves vector 8 in oldTimerV, points it at MyTimerHandler, and makes the
;   timer tick four times as fast as its usual 18.2 times a second.
; DeInstTimer (2 points) puts the vector and the rate back.
; MyTimerHandler (2 points) adds 1 to timerCount. It passes every fourth tick on to oldTimerV,
;   which keeps the time of day, and ends the other interrupts itself.
; BEGIN SOLUTION
TIMER_VECTOR    equ     8
GET_VECTOR      equ     35h             ; DOS: ES:BX = vector AL
SET_VECTOR      equ     25h             ; DOS: vector AL = DS:DX
PIC_COMMAND     equ     20h
END_OF_INTERRUPT equ    20h
TIMER_DATA      equ     40h
TIMER_COMMAND   equ     43h
SQUARE_WAVE     equ     36h             ; for counter 0, whose divisor follows, low byte first
SPEED_UP        equ     4
USUAL_DIVISOR   equ     0               ; which stands for 10000h
FAST_DIVISOR    equ     4000h

ticksToSkip     db      SPEED_UP

InstTimer proc near
        call    rsave
        mov     ax, GET_VECTOR * 100h + TIMER_VECTOR
        int     21h
        mov     word ptr oldTimerV, bx
        mov     word ptr oldTimerV + 2, es
        mov     dx, offset MyTimerHandler
        mov     ax, SET_VECTOR * 100h + TIMER_VECTOR
        int     21h
        mov     bx, FAST_DIVISOR
        call    SetDivisor
        call    rrest
        ret
InstTimer endp

DeInstTimer proc near
        call    rsave
        mov     bx, USUAL_DIVISOR
        call    SetDivisor
        lds     dx, oldTimerV
        mov     ax, SET_VECTOR * 100h + TIMER_VECTOR
        int     21h
        call    rrest
        ret
DeInstTimer endp

; Makes the timer tick 1,193,182 / BX times a second.
SetDivisor proc near
        push    ax
        mov     al, SQUARE_WAVE
        out     TIMER_COMMAND, al
        mov     al, bl
        out     TIMER_DATA, al
        mov     al, bh
        out     TIMER_DATA, al
        pop     ax
        ret
SetDivisor endp

MyTimerHandler proc near
        inc     cs:timerCount
        dec     cs:ticksToSkip
        jnz     ourTick
        mov     cs:ticksToSkip, SPEED_UP
        jmp     cs:oldTimerV            ; which ends the interrupt, and returns for us
ourTick:
        push    ax
        mov     al, END_OF_INTERRUPT    ; or else no other would ever come
        out     PIC_COMMAND, al
        pop     ax
        iret
MyTimerHandler endp
; END SOLUTION

; InstKey (2 points) saves vector 9 in oldKeyV, and points it at MyKeyHandler.
; DeInstKey (2 points) puts the vector back.
; MyKeyHandler (2 points) reads a scan code from port 60h. When Esc or the space bar goes down,
;   it sets escPressed or spcPressed to 1. When a player's key does, it sets p1KeyDir or p2KeyDir.
;   Whatever the code, it acknowledges it and ends the interrupt.
; BEGIN SOLUTION
KEY_VECTOR      equ     9
KEY_DATA        equ     60h
KEY_CONTROL     equ     61h
KEY_TAKEN       equ     80h
ESC_SCAN        equ     01h
SPACE_SCAN      equ     39h

; One row of keyTable: this scan code puts this value in this variable.
KeyRow  macro   scanCode, value, variable
        db      scanCode, value
        dw      offset variable
        endm
KEY_ROW_BYTES   equ     4

keyTable label  byte
        KeyRow  ESC_SCAN, 1, escPressed
        KeyRow  SPACE_SCAN, 1, spcPressed
        KeyRow  P1_U, UP, p1KeyDir
        KeyRow  P1_D, DOWN, p1KeyDir
        KeyRow  P1_L, LEFT, p1KeyDir
        KeyRow  P1_R, RIGHT, p1KeyDir
        KeyRow  P2_U, UP, p2KeyDir
        KeyRow  P2_D, DOWN, p2KeyDir
        KeyRow  P2_L, LEFT, p2KeyDir
        KeyRow  P2_R, RIGHT, p2KeyDir
keyTableEnd label byte

InstKey proc near
        call    rsave
        mov     ax, GET_VECTOR * 100h + KEY_VECTOR
        int     21h
        mov     word ptr oldKeyV, bx
        mov     word ptr oldKeyV + 2, es
        mov     dx, offset MyKeyHandler
        mov     ax, SET_VECTOR * 100h + KEY_VECTOR
        int     21h
        call    rrest
        ret
InstKey endp

DeInstKey proc near
        call    rsave
        lds     dx, oldKeyV
        mov     ax, SET_VECTOR * 100h + KEY_VECTOR
        int     21h
        call    rrest
        ret
DeInstKey endp

MyKeyHandler proc near
        push    ax
        push    bx
        in      al, KEY_DATA            ; a key coming up has 80h added, and so matches no row
        mov     bx, offset keyTable
nextKey:
        cmp     al, cs:[bx]
        je      knownKey
        add     bx, KEY_ROW_BYTES
        cmp     bx, offset keyTableEnd
        jb      nextKey
        jmp     acknowledge
knownKey:
        mov     al, cs:[bx + 1]
        mov     bx, cs:[bx + 2]
        mov     cs:[bx], al

acknowledge:
        in      al, KEY_CONTROL         ; a pulse on this bit asks for the next code
        or      al, KEY_TAKEN
        out     KEY_CONTROL, al
        xor     al, KEY_TAKEN
        out     KEY_CONTROL, al
        mov     al, END_OF_INTERRUPT
        out     PIC_COMMAND, al
        pop     bx
        pop     ax
        iret
MyKeyHandler endp
; END SOLUTION

; ==============================================================================
; Computer players
; In:  DH, DL = this player's x and y; CH, CL = the other's; SI = the offset of grid
;      BL = the direction that this player last took
; Out: AL = its next direction
; ==============================================================================

; AI291 comes with LIBMP3. It pays no heed to the other player: it rides straight on until a wall
; is next, and then turns to the side with the longer clear run.
;
; Your own (5 points) is a PROC named AI and then your user name, such as AIjessica. It must win
; two rounds in three against AI291. It may have variables of its own, and must change no others.
; BEGIN SOLUTION
; By direction: how far the next cell is in a grid, and the two ways to turn.
;                       UP           DOWN        LEFT  RIGHT
cellSteps       dw      -GRIDSIZE_X, GRIDSIZE_X, -1,   1
leftTurns       db      LEFT,        RIGHT,      DOWN, UP
rightTurns      db      RIGHT,       LEFT,       UP,   DOWN

AI291   proc near
        push    bx
        push    cx
        push    di
        xor     bh, bh
        mov     di, bx
        call    FindCell
        mov     ax, di
        call    ClearRun
        test    cx, cx
        jnz     chosen291

        mov     al, rightTurns[di]
        call    ClearRun
        push    cx
        mov     al, leftTurns[di]
        call    ClearRun
        pop     bx
        cmp     cx, bx
        jae     chosen291
        mov     al, rightTurns[di]
chosen291:
        pop     di
        pop     cx
        pop     bx
        ret
AI291   endp

; In:  BX = the offset of a cell, AL = a direction
; Out: CX = how many empty cells lie that way, before a wall
ClearRun proc near
        push    bx
        xor     cx, cx
runOn:  call    NextCell
        cmp     byte ptr [bx], GRIDSPACE
        jne     runEnds
        inc     cx
        jmp     runOn
runEnds:
        pop     bx
        ret
ClearRun endp

; In:  BX = the offset of a cell, AL = a direction
; Out: BX = the offset of its neighbour that way
NextCell proc near
        push    ax
        cbw
        xchg    ax, bx
        shl     bx, 1
        add     ax, cellSteps[bx]
        mov     bx, ax
        pop     ax
        ret
NextCell endp

; AIasmlab hunts. It makes for the cell that the other player is about to enter, and so keeps
; cutting across its path. It rates going straight on and each turn, and takes the best.
prey            dw      ?               ; that cell's x and y
mustCount       db      ?               ; whether the moves may lead into different rooms
bestRoom        dw      ?
bestCloseness   db      ?
bestMove        db      ?

AIasmlab proc near
        call    rsave
        call    FindPrey
        call    CheckFork
        mov     bestRoom, 0
        mov     bestCloseness, 0
        mov     bestMove, bl
        xor     bh, bh
        mov     al, bl
        call    RateMove
        mov     al, leftTurns[bx]
        call    RateMove
        mov     al, rightTurns[bx]
        call    RateMove
        call    rrest
        mov     al, bestMove
        ret
AIasmlab endp

; Sets prey, supposing that the other player goes straight on if it can.
; In: as for an AI
FindPrey proc near
        call    rsave
        mov     prey, cx
        mov     bl, p1Dir
        cmp     dh, p1X
        jne     otherKnown
        cmp     dl, p1Y
        jne     otherKnown
        mov     bl, p2Dir               ; we are player 1
otherKnown:
        mov     dx, cx
        call    StepOn
        call    FindCell
        cmp     byte ptr [bx], GRIDSPACE
        jne     preyKnown
        mov     prey, dx
preyKnown:
        call    rrest
        ret
FindPrey endp

; Sets mustCount. Counting a room is slow, and unless one of the three cells in front is a wall,
; every move leads into the same room.
; In: as for an AI
CheckFork proc near
        call    rsave
        mov     al, bl
        cbw
        mov     di, ax
        call    FindCell
        call    NextCell
        mov     cl, [bx]                ; GRIDSPACE is 0, so any wall shows in CL
        mov     al, leftTurns[di]
        call    NextCell
        or      cl, [bx]
        mov     al, rightTurns[di]
        call    NextCell
        call    NextCell
        or      cl, [bx]
        mov     mustCount, cl
        call    rrest
        ret
CheckFork endp

; Makes a move bestMove if it leads to more room, or to as much and closer to the prey.
; In: AL = its direction; DH, DL = our x and y; SI = the offset of grid
RateMove proc near
        call    rsave
        mov     bl, al
        call    StepOn
        call    FindCell
        cmp     byte ptr [bx], GRIDSPACE
        jne     rated
        mov     cx, 1
        cmp     mustCount, 0
        je      roomKnown
        call    CountRoom
roomKnown:
        call    Closeness
        cmp     cx, bestRoom
        jb      rated
        ja      better
        cmp     ah, bestCloseness
        jbe     rated
better: mov     bestRoom, cx
        mov     bestCloseness, ah
        mov     bestMove, al
rated:  call    rrest
        ret
RateMove endp

; In:  DH, DL = a cell's x and y
; Out: AH = more the nearer it is to the prey; but 0 for the prey itself, where we would collide
Closeness proc near
        push    dx
        sub     dh, byte ptr prey + 1
        jns     acrossKnown
        neg     dh
acrossKnown:
        sub     dl, byte ptr prey
        jns     downKnown
        neg     dl
downKnown:
        mov     ah, dh                  ; the greater of the two distances
        cmp     ah, dl
        jae     distanceKnown
        mov     ah, dl
distanceKnown:
        neg     ah                      ; 1 becomes 255, 2 becomes 254, and 0 stays 0
        pop     dx
        ret
Closeness endp

; Counts the cells that can be reached from an empty one, by flooding a copy of the grid.
; In:  BX = the cell's offset, SI = the offset of grid
; Out: CX = how many, or ROOM_ENOUGH if there are more
ROOM_ENOUGH     equ     1000
flood           db      GRIDSIZE_X * GRIDSIZE_Y dup (?)
floodQueue      dw      ROOM_ENOUGH + 4 dup (?)         ; flooded cells, as offsets in flood

CountRoom proc near
        push    bx
        push    si
        push    di
        push    es
        sub     bx, si
        push    ds
        pop     es
        cld
        mov     di, offset flood
        mov     cx, GRIDSIZE_X * GRIDSIZE_Y / 2
        rep     movsw

        mov     flood[bx], GRIDWALL
        mov     floodQueue, bx
        mov     si, 0                   ; in the queue: SI is the next to spread from
        mov     di, 2                   ; and DI is the end
spread: mov     bx, floodQueue[si]
        add     si, 2
        for     step, <-GRIDSIZE_X, GRIDSIZE_X, -1, 1>
        local   taken
        cmp     flood[bx + step], GRIDSPACE
        jne     taken
        mov     flood[bx + step], GRIDWALL
        lea     cx, [bx + step]
        mov     floodQueue[di], cx
        add     di, 2
taken:
        endm
        mov     cx, ROOM_ENOUGH
        cmp     di, 2 * ROOM_ENOUGH
        jae     counted
        cmp     si, di
        jb      spread
        mov     cx, di
        shr     cx, 1
counted:
        pop     es
        pop     di
        pop     si
        pop     bx
        ret
CountRoom endp
; END SOLUTION

; ==============================================================================
; The main program
; ==============================================================================

main    proc far
        mov     ax, cseg
        mov     ds, ax
        mov     ax, 1202h               ; 400 lines of pixels
        mov     bl, 30h
        int     10h
        mov     ax, 0003h               ; text, in 80 columns
        int     10h
        mov     ax, 1112h               ; letters 8 pixels high, which makes 50 rows
        mov     bl, 0
        int     10h
        call    GameMain
        call    mp3xit
main    endp

cseg    ends
        end     main
