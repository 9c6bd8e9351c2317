; The strip below the shop: a map, the player's standing, and a line of advice.

        include shop.inc

MapTop          equ     FloorBottom + 1
MapHeight       equ     3
StatusRow       equ     21
BarTop          equ     8 * StatusRow + 9
BarWidth        equ     112
HintTop         equ     184

cseg    segment
        assume  cs:cseg, ds:cseg

Hearts          db      MaxLives dup (HeartSign), 0
LootText        db      '$# of $#', 0
DashText        db      'DASH', 0
TimeText        db      '#s', 0
RivalText       db      'Rival: $#   Enter chats', 0
GrabAdvice      db      'Space grabs. Shift dashes.', 0
AlarmAdvice     db      'ALARM! Here come the guards!', 0
LeftAdvice      db      17, ' Enough! Space on the exit mat', 0
RightAdvice     db      'Enough! Space on the exit mat ', 16, 0
ClosingAdvice   db      'The shop is about to close!', 0

; Clears the strip.
DrawFooter proc uses ax cx dx di
        mov     di, Origin + FloorBottom * Pitch
        mov     cx, ScreenWidth
        mov     dx, BufferRows - FloorBottom
        mov     al, Black
        call    FillBox
        add     di, Pitch
        mov     dx, MapHeight
        mov     al, Navy
        call    FillBox
        ret
DrawFooter endp

; In: DI = a string for the bottom line, BL = its colour
PrintHint proc uses cx dx
        mov     cx, ScreenWidth / 2
        mov     dx, HintTop
        call    PrintCentred
        ret
PrintHint endp

DrawStatus proc uses ax bx cx dx si di
        call    DrawFooter
        call    DrawMap
        mov     bh, Transparency
        mov     dh, StatusRow

        movzx   ax, ThisPlayer.Lives
        mov     di, offset Hearts + MaxLives
        sub     di, ax
        mov     dl, 1
        mov     bl, Red
        call    PrintString

        mov     di, offset LootText
        mov     ax, ThisPlayer.Score
        mov     cx, Quota
        call    Format
        mov     dl, 9
        mov     bl, Yellow
        .if ax >= cx
            mov     bl, Green
        .endif
        call    PrintString
        mov     di, Origin + BarTop * Pitch + 8 * 9
        mov     si, BarWidth
        call    DrawBar

        mov     di, offset DashText
        mov     dl, 27
        mov     bl, Cyan
        .if DashTimer
            mov     bl, Steel
        .endif
        call    PrintString
        mov     cx, DashCycle
        mov     ax, cx
        sub     al, DashTimer
        mov     di, Origin + BarTop * Pitch + 8 * 27
        mov     si, 8 * 4
        call    DrawBar

        call    PrintTime
        call    PrintAdvice
        ret
DrawStatus endp

PrintTime proc uses ax bx dx di
        mov     ax, TimeLeft
        add     ax, FrameRate - 1
        mov     dx, 0
        mov     bx, FrameRate
        div     bx
        mov     di, offset TimeText
        call    Format
        mov     dx, StatusRow shl 8 + 35
        mov     bx, Transparency shl 8 + White
        .if ax <= 10
            mov     bl, Red
        .endif
        call    PrintString
        ret
PrintTime endp

PrintAdvice proc uses ax bx di
        mov     ax, ThisPlayer.Score
        mov     bl, Red
        .if Alarm
            mov     di, offset AlarmAdvice
        .elseif ax >= Quota
            mov     bl, Green
            mov     di, offset RightAdvice
            mov     ax, ExitX
            .if ax < ThisPlayer.PositionX
                mov     di, offset LeftAdvice
            .endif
        .elseif TimeLeft < 10 * FrameRate
            mov     di, offset ClosingAdvice
        .elseif TwoPlayer
            mov     bl, Orange
            mov     di, offset RivalText
            mov     ax, PlayerTwoScore
            call    Format
        .else
            mov     bl, Grey
            mov     di, offset GrabAdvice
        .endif
        call    PrintHint
        ret
PrintAdvice endp

; In: DI = its offset in the double buffer, SI = its width, BL = its colour,
;     AX out of CX = how full it is
DrawBar proc uses ax cx dx si
        push    si
        .if ax < cx
            mul     si
            div     cx
            mov     si, ax
        .endif
        pop     cx
        mov     dx, 2
        mov     al, Navy
        call    FillBox
        mov     cx, si
        mov     al, bl
        call    FillBox
        ret
DrawBar endp

; Shows how far along the shop the exit and the players are.
DrawMap proc uses ax bx
        mov     ax, ExitX
        mov     bl, Green
        call    MarkMap
        .if TwoPlayer
            mov     ax, RivalX
            mov     bl, Orange
            call    MarkMap
        .endif
        mov     ax, ThisPlayer.PositionX
        mov     bl, White
        call    MarkMap
        ret
DrawMap endp

; In: AX = an x in the level, BL = a colour
MarkMap proc uses ax cx dx di
        .if ax < MaxLevelLen
            mov     cx, ScreenWidth - 6
            mul     cx
            mov     cx, MaxLevelLen
            div     cx
            mov     di, Origin + MapTop * Pitch
            add     di, ax
            mov     cx, 6
            mov     dx, MapHeight
            mov     al, bl
            call    FillBox
        .endif
        ret
MarkMap endp

cseg    ends
        end
