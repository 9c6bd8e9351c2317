; LIBMP3: the routines of LiteCycles, for a program that has not yet written them all.
;
; They are the solution's, from programs/litecycles/mp3.asm. src/libmp3.rs puts its parts in
; solution.inc, with each routine that is lent here defined as own_NAME, and offers lent_NAME
; as NAME. So they call each other by way of the linker, which prefers the program's versions.

        include mp3const.asm

cseg    segment public 'CODE'
        assume  cs:cseg, ds:cseg

        extrn   binasc:near, dspmsg:near, rsave:near, rrest:near, libmp3Report:word

        extrn   StartMsg:byte, CrashedMsg:byte, WonRoundMsg:byte, AndMsg:byte
        extrn   BothCrashedMsg:byte, CollidedMsg:byte, SpaceMsg:byte
        extrn   RoundInfoMsg:byte, Blank8Msg:byte, p1Name:byte, p2Name:byte, pbuf:byte
        extrn   grid:byte, p1X:byte, p1Y:byte, p2X:byte, p2Y:byte, p1Dir:byte, p2Dir:byte
        extrn   p1Score:word, p2Score:word, round:word, playerPosState:byte, gameSpeed:byte
        extrn   p1KeyDir:byte, p2KeyDir:byte, escPressed:byte, spcPressed:byte
        extrn   timerCount:byte, oldTimerV:dword, oldKeyV:dword

; One item of a list: where the next is, whether the routine has run, its name, and its entry.
lend    macro   routine
        local   has_run, next
        extrn   routine:near
        dw      offset next
has_run db      0
        db      ' -&routine', CR, LF, '$'
lent_&routine proc near
        mov     cs:has_run, 1
        mov     cs:libmp3Report, offset report_used
        jmp     own_&routine
lent_&routine endp
next    label   byte
        endm

first_item label byte
        lend    GameMain
        lend    DrawScreen
        lend    ResetGrid
        lend    SetPlayerPos
        lend    SetGameSpeed
        lend    P1Control
        lend    P2Control
        lend    DrawCycles
        lend    InstTimer
        lend    DeInstTimer
        lend    MyTimerHandler
        lend    InstKey
        lend    DeInstKey
        lend    MyKeyHandler
        lend    AI291
end_of_items label byte

heading db      'These routines of LIBMP3 were used:', CR, LF, '$'

report_used proc near
        mov     dx, offset heading
        call    dspmsg
        mov     bx, offset first_item
item:   cmp     byte ptr [bx + 2], 0
        je      unused
        lea     dx, [bx + 3]
        call    dspmsg
unused: mov     bx, [bx]
        cmp     bx, offset end_of_items
        jne     item
        ret
report_used endp

        include solution.inc

cseg    ends
        end
