; The map of the maze, and the ways in which the mouse moves.
;
; Every routine is called with DS = CS and with ES at the screen, and keeps the registers
; that it does not name as results.

        .186
        include maze.def

        public  ShowMaze, ShowMode, UpdateTextScreen, ShowLibUse
        public  Adv, TurboAdv, AutoAdv, AutoSolve
        extrn   binasc:near

MODE_AT         equ 36 * 2              ; offsets in the text screen
RATE_AT         equ 65 * 2
HELP_AT         equ MAZESIZE * 2
DELAY_UNIT      equ 4000                ; microseconds, for each 1 of mazedelay

UNSEEN          equ 0FFh                ; in WayBack
SEARCH_START    equ 0FEh

cseg    segment public
        assume  cs:cseg, ds:cseg

        extrn   _MAZE:byte, _POS:word, Movement:word, mazemode:byte, mazedelay:byte
        extrn   UpdateScreen:near

CellLooks   dw  WALLCH, ENDCH, HALLCH, DECCH, VISCH, FINCH
MouseLooks  dw  MNCH, MECH, MSCH, MWCH

ModeNames   db  ' MANUAL  $', ' TURBO   $', ' AUTOADV $', ' AUTOSLV $'
MODE_BYTES  equ ($ - ModeNames) / 4
RateLabel   db  ' RATE:$'
RateDigits  db  7 dup (?)
RateEnd     db  ' $'
HelpText    db  ' Arrows: walk and turn    G: 3D view    T: map    V: mark a junction    Q: quit '
            db  ' M0: step    M1: run    M2: follow the hall    M3: solve    + slower   - faster $'

; Quarter turns to the right, in the order that the mouse tries them: ahead, right, left, back
TurnOrder   db  0, 1, 3, 2
TURNS       equ $ - TurnOrder

; For each cell that AutoSolve has reached, the direction that leads back to where it began
WayBack     db  MAZESIZE dup (?)

; Draws the whole map, the mouse, and the keys below them.
ShowMaze proc   near
        pusha
        mov     si, 0
show_next_cell:
        call    ShowCell
        inc     si
        cmp     si, MAZESIZE
        jb      show_next_cell
        mov     di, _POS
        add     di, di
        mov     word ptr es:[di], SMILECH

        mov     si, offset HelpText
        mov     di, HELP_AT
        mov     ah, CYAN
        call    ShowText

        mov     ah, 01h                 ; hides the cursor
        mov     cx, 2000h
        int     10h
        popa
        ret
ShowMaze endp

; Shows mazemode and mazedelay on the map's top wall.
ShowMode proc   near
        pusha
        mov     al, MODE_BYTES
        mul     mazemode
        add     ax, offset ModeNames
        mov     si, ax
        mov     di, MODE_AT
        mov     ah, LB
        call    ShowText

        mov     al, mazedelay
        mov     ah, 0
        mov     bx, offset RateDigits
        call    binasc
        mov     di, RATE_AT
        mov     ah, LB
        mov     si, offset RateLabel
        call    ShowText
        mov     si, offset RateDigits + 2       ; the last four of its six columns
        call    ShowText
        mov     si, offset RateEnd
        call    ShowText
        popa
        ret
ShowMode endp

; Moves the mouse on the map.
; In: SI = the cell that it left, DI = the cell that it is in, AL = its direction
UpdateTextScreen proc near
        pusha
        call    ShowCell
        cbw
        mov     bx, ax
        add     bx, bx
        mov     ax, MouseLooks[bx]
        add     di, di
        mov     es:[di], ax
        popa
        ret
UpdateTextScreen endp

; In: SI = a cell
ShowCell proc   near
        pusha
        mov     bl, _MAZE[si]
        mov     bh, 0
        add     bx, bx
        mov     ax, CellLooks[bx]
        add     si, si
        mov     es:[si], ax
        popa
        ret
ShowCell endp

; In:  SI = text that ends with '$', DI = where on the screen, AH = its colours
; Out: SI and DI are past it, and AL is lost
ShowText proc   near
        cld
show_letter:
        lodsb
        cmp     al, '$'
        je      text_shown
        stosw
        jmp     show_letter
text_shown:
        ret
ShowText endp

; ECE291's skeleton calls this to list the routines that it borrowed. asmlab lists them
; when it builds the program, so nothing is left to say.
ShowLibUse proc near
        ret
ShowLibUse endp

; Moves the mouse one cell, unless a wall is in the way. It draws nothing.
; In:  AL = the direction
; Out: SI = the cell that it was in, DI = the cell that it is in
;      AH = 0 if it moved, or else 1
Adv     proc    near
        mov     si, _POS
        call    CellAhead
        cmp     _MAZE[di], WALL
        je      blocked
        mov     _POS, di
        mov     ah, 0
        ret
blocked:
        mov     di, si
        mov     ah, 1
        ret
Adv     endp

; In:  AL = a direction
; Out: DI = the cell next to the mouse on that side
CellAhead proc  near
        mov     di, ax
        and     di, 3
        add     di, di
        mov     di, Movement[di]
        add     di, _POS
        ret
CellAhead endp

; Runs straight on, to a wall, a decision point or the goal.
; In: AL = the direction
TurboAdv proc   near
        push    di
run_on:
        call    Walk
        jc      run_over
        mov     di, _POS
        cmp     _MAZE[di], HALL
        je      run_on
run_over:
        pop     di
        ret
TurboAdv endp

; Follows the hallway round corners and out of dead ends, to a decision point or the goal.
; In:  AL = the direction to try first
; Out: AL = the direction of the last step
AutoAdv proc    near
        push    bx
        push    di
follow_hall:
        mov     bx, 0
try_turn:
        push    ax
        add     al, TurnOrder[bx]
        call    CellAhead
        pop     ax
        cmp     _MAZE[di], WALL
        jne     take_turn
        inc     bx
        cmp     bx, TURNS
        jb      try_turn
        jmp     hall_over               ; walled in
take_turn:
        add     al, TurnOrder[bx]
        and     al, 3
        call    Walk
        jc      hall_over
        cmp     _MAZE[di], HALL
        je      follow_hall
hall_over:
        pop     di
        pop     bx
        ret
AutoAdv endp

; Searches depth first: it goes on to a cell that it has not seen, and backs up when there is
; none. Decision points turn green as it passes, and red as it backs out of them. It stops at
; the goal, at a key, or where it began if the goal is out of reach.
; In:  AL = the direction to try first
; Out: AL = the direction of the last step
AutoSolve proc  near
        push    bx
        push    si
        push    di
        mov     si, MAZESIZE
forget_cell:
        dec     si
        mov     WayBack[si], UNSEEN
        jnz     forget_cell
        mov     si, _POS
        mov     WayBack[si], SEARCH_START

search_on:
        mov     si, _POS
        cmp     _MAZE[si], ENDPOS
        je      search_over
        call    FindNewCell
        jc      back_up
        mov     bl, al
        xor     bl, 2                   ; the opposite direction
        mov     WayBack[di], bl
        mov     bl, VISPOS
        call    MarkDecision
        jmp     search_step
back_up:
        mov     bl, FINPOS
        call    MarkDecision
        cmp     WayBack[si], SEARCH_START
        je      search_over
        mov     al, WayBack[si]
search_step:
        call    Walk
        jnc     search_on
search_over:
        pop     di
        pop     si
        pop     bx
        ret
AutoSolve endp

; Looks round the mouse for an open cell that AutoSolve has not seen.
; In:  AL = the direction that it faces
; Out: DI = the cell and AL = the direction to it; or else carry set. BX is lost
FindNewCell proc near
        mov     bx, 0
try_side:
        push    ax
        add     al, TurnOrder[bx]
        call    CellAhead
        pop     ax
        cmp     _MAZE[di], WALL
        je      next_side
        cmp     WayBack[di], UNSEEN
        jne     next_side
        add     al, TurnOrder[bx]
        and     al, 3                   ; which also clears the carry
        ret
next_side:
        inc     bx
        cmp     bx, TURNS
        jb      try_side
        stc
        ret
FindNewCell endp

; Gives cell SI the state in BL, if it is a decision point.
MarkDecision proc near
        cmp     _MAZE[si], DECPOS
        jb      marked
        mov     _MAZE[si], bl
marked:
        ret
MarkDecision endp

; Takes one step of a longer walk, shows it, and waits for as long as mazedelay says.
; In:  AL = the direction
; Out: carry set if the walk must stop, because of a wall or a key. The key is used up
Walk    proc    near
        pusha
        call    Adv
        test    ah, ah
        jnz     stop_walking
        call    UpdateScreen
StepShown::                             ; the test of speed looks at the screen here
        mov     al, mazedelay
        mov     ah, 0
        test    ax, ax
        jz      check_for_key
        mov     dx, DELAY_UNIT
        mul     dx
        mov     cx, dx
        mov     dx, ax
        mov     ah, 86h                 ; waits for CX:DX microseconds
        int     15h
check_for_key:
        mov     ah, 01h
        int     16h
        jnz     drop_key
        popa
        clc
        ret
drop_key:
        mov     ah, 00h
        int     16h
stop_walking:
        popa
        stc
        ret
Walk    endp

cseg    ends
        end
