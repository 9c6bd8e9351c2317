; How a raid ended, for one player or for two, and the holiday at the end of it all.

        include shop.inc

Centre          equ     ScreenWidth / 2
CardWidth       equ     272
CardTop         equ     54
CardHeight      equ     66
LingerFrames    equ     FrameRate       ; so that the last keys of the game do not close the card

Undecided       equ     0               ; values of Verdict
Victory         equ     1
Defeat          equ     2
Deserted        equ     3

cseg    segment
        assume  cs:cseg, ds:cseg

WonImg          db      'art\won.bmp', 0
LostImg         db      'art\lost.bmp', 0
AlohaImg        db      'art\aloha.bmp', 0

Stars           db      NumLevels dup (0)       ; the best so far, in each shop
BestHaul        dw      NumLevels dup (0)
Verdict         db      Undecided

OnButton        ButtonType <Centre, 128, OnText, OnHint>
HomeButton      ButtonType <Centre, 163, HomeText, HomeHint>
OnText          db      'Go on', 0
OnHint          db      'Click, or press Enter', 0
HomeText        db      'Fly home', 0
HomeHint        db      'Can you get all 18 stars?', 0

; Both are in the order of GameOver's values, from GaveUp.
MyEndings       dw      MyQuit, MyBust, MyClosing, MyEscape
RivalEndings    dw      RivalQuit, RivalBust, RivalInside, RivalEscape
MyQuit          db      'You lost your nerve.', 0
MyBust          db      'Busted! They called your mum.', 0
MyClosing       db      'You were still inside.', 0
MyEscape        db      'You got clean away!', 0
RivalQuit       db      'Your rival gave up.', 0
RivalBust       db      'Your rival was busted.', 0
RivalInside     db      'Your rival was still inside.', 0
RivalEscape     db      'Your rival got away.', 0
RivalGone       db      'The other player has vanished.', 0
RivalAwaited    db      'Waiting for the other player', 0
TooLate         db      'Closing time! You are locked in.', 0

HaulText        db      'Haul: $#   Best: $#', 0
ScoresText      db      'You: $#   Rival: $#', 0
UnseenText      db      StarSign, ' Never caught', 0
ThoroughText    db      StarSign, ' Took it all ', 0
HolidayText     db      'You made it, with $#!', 0

; ---- One player

ShowResult proc uses ax bx cx dx si
        call    CountFund
        mov     bx, cx                  ; the shops that were done before this raid
        mov     dx, offset LostImg
        .if GameOver == Escaped
            call    RecordWin
            mov     dx, offset WonImg
        .endif
        call    OpenScreen
        mov     si, offset OnButton
        mov     cx, 1
        .repeat
            call    DrawCard
            call    DrawTitle
            call    PrintResult
            call    RunButtons
        .until ax != NoButton
        call    CountFund
        .if cx == NumLevels && bx != cx
            call    ShowHoliday
        .elseif GameOver == Escaped && SelectedLevel < NumLevels - 1
            inc     SelectedLevel
        .endif
        ret
ShowResult endp

; Keeps the haul and the stars, where they beat the shop's best.
RecordWin proc uses ax bx cx
        mov     ax, ChimeSound
        call    PlayIt
        mov     cl, 1
        .if TimesCaught == 0
            inc     cl
        .endif
        call    SumLoot
        .if ax == 0
            inc     cl
        .endif
        mov     bx, SelectedLevel
        .if cl > Stars[bx]
            mov     Stars[bx], cl
        .endif
        add     bx, bx
        mov     ax, ThisPlayer.Score
        .if ax > BestHaul[bx]
            mov     BestHaul[bx], ax
        .endif
        ret
RecordWin endp

; Out: AX = the sum of the best hauls, CX = how many shops have been raided
CountFund proc uses bx si
        mov     ax, 0
        mov     cx, 0
        mov     si, 0
        .repeat
            .if Stars[si]
                imul    bx, si, 2
                add     ax, BestHaul[bx]
                inc     cx
            .endif
            inc     si
        .until si == NumLevels
        ret
CountFund endp

PrintResult proc uses ax bx cx dx di
        movzx   bx, GameOver
        add     bx, bx
        mov     di, MyEndings[bx - 2 * GaveUp]
        .if GameOver == StillInside
            mov     di, offset TooLate
        .endif
        mov     dx, CardTop + 8
        mov     bl, White
        call    PrintLine

        imul    bx, SelectedLevel, 2
        mov     ax, ThisPlayer.Score
        mov     cx, BestHaul[bx]
        mov     di, offset HaulText
        call    Format
        mov     bl, Green
        call    PrintLine

        mov     di, offset UnseenText
        movzx   ax, TimesCaught
        call    PrintStar
        mov     di, offset ThoroughText
        call    SumLoot
        call    PrintStar
        ret
PrintResult endp

; In: as for PrintLine, and AX = 0 if the star was earned
PrintStar proc uses bx
        mov     bl, Steel
        .if ax == 0 && GameOver == Escaped
            mov     bl, Yellow
        .endif
        call    PrintLine
        ret
PrintStar endp

ShowHoliday proc uses ax bx cx dx si di
        mov     ax, AlohaTune
        call    PlayIt
        mov     ax, BeachScene
        call    LoadLevel
        mov     dx, offset AlohaImg
        call    OpenScreen
        mov     dx, FullLight
        call    SetLighting
        .repeat
            call    DrawBackdrop
            call    DrawTitle
            mov     ax, CurrentPosition
            add     ax, Centre
            mov     dx, FloorBottom - 28
            mov     si, FrameCount
            shr     si, 3
            and     si, 1
            add     si, ThiefImages + 6
            call    DrawPerson
            call    CountFund
            mov     di, offset HolidayText
            call    Format
            mov     cx, Centre
            mov     dx, FloorBottom - 14
            mov     bl, White
            call    PrintLabel
            mov     si, offset HomeButton
            mov     cx, 1
            call    RunButtons
        .until ax != NoButton
        ret
ShowHoliday endp

; ---- Two players

; Goes on saying goodbye for as long as the card is up, in case packets are being lost.
ShowVerdict proc uses ax bx cx dx si
        mov     Verdict, Undecided
        call    ResetChat
        .repeat
            call    KeepInTouch
            call    DrawCard
            call    PrintVerdict
            call    ShowFrame
        .until Exit || Lost
        call    Judge
        mov     dx, offset LostImg
        .if Verdict == Victory
            mov     ax, ChimeSound
            call    PlayIt
            mov     dx, offset WonImg
        .endif
        call    OpenScreen
        mov     si, offset OnButton
        mov     cx, 1
        mov     bx, LingerFrames
        .repeat
            .if bx
                dec     bx
                call    ForgetInput
            .endif
            call    KeepInTouch
            call    DrawCard
            call    DrawTitle
            call    PrintVerdict
            call    RunButtons
        .until ax != NoButton
        ret
ShowVerdict endp

; Sets Verdict from the two goodbyes alone, so that both machines agree however late either came.
; The better ending wins, then the bigger haul, and then the lower player number.
Judge   proc uses ax
        mov     Verdict, Deserted
        .if Exit
            mov     al, GameOver
            cmp     al, RivalResult
            .if zero?
                mov     ax, ThisPlayer.Score
                cmp     ax, PlayerTwoScore
                .if zero?
                    mov     al, RivalNum
                    cmp     al, MyNum
                .endif
            .endif
            mov     Verdict, Victory
            .if carry?
                mov     Verdict, Defeat
            .endif
        .endif
        ret
Judge   endp

PrintVerdict proc uses ax bx cx dx di
        movzx   bx, GameOver
        add     bx, bx
        mov     di, MyEndings[bx - 2 * GaveUp]
        mov     dx, CardTop + 14
        mov     bl, White
        call    PrintLine
        .if Verdict == Undecided
            mov     di, offset RivalAwaited
        .elseif Verdict == Deserted
            mov     di, offset RivalGone
        .else
            movzx   bx, RivalResult
            add     bx, bx
            mov     di, RivalEndings[bx - 2 * GaveUp]
        .endif
        mov     bl, Orange
        call    PrintLine
        mov     ax, ThisPlayer.Score
        mov     cx, PlayerTwoScore
        mov     di, offset ScoresText
        call    Format
        mov     bl, Green
        call    PrintLine
        ret
PrintVerdict endp

; ---- The card that both use

; Draws an empty card over the shop.
DrawCard proc uses ax cx dx di
        call    DrawWorld
        call    DrawFooter
        mov     di, Origin + CardTop * Pitch + Centre - CardWidth / 2
        mov     cx, CardWidth
        mov     dx, CardHeight
        mov     ax, Steel shl 8 + Ink
        call    DrawPanel
        ret
DrawCard endp

; In:  DI = a line of the card, BL = its colour, DX = its y
; Out: DX = the next line's
PrintLine proc uses cx
        mov     cx, Centre
        call    PrintCentred
        add     dx, 14
        ret
PrintLine endp

cseg    ends
        end
