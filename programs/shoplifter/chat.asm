; Insults, typed while the race goes on. Enter opens the box, and Enter again sends what is in it.

        include shop.inc

ShowFrames      equ     4 * FrameRate
BoxWidth        equ     200
BoxHeight       equ     20
BoxColumn       equ     10              ; of the text
HeardRow        equ     1
TypedRow        equ     4

cseg    segment
        assume  cs:cseg, ds:cseg

Message         db      ChatLength + 1 dup (0)  ; what is being typed, padded with zeros
BufLength       dw      0
IsTyping        db      0
RecvMsg         db      ChatLength + 1 dup (0)
Talk            db      0                       ; 1 when RecvMsg is new
TalkTimer       db      0
ChatOut         ChatMsg <>
Cursor          db      '_', 0

ResetChat proc
        mov     Talk, 0
        mov     TalkTimer, 0
        call    ClearMessage
        ret
ResetChat endp

; Empties and closes the box.
ClearMessage proc uses bx
        mov     bx, ChatLength
        .repeat
            dec     bx
            mov     Message[bx], 0
        .until zero?
        mov     BufLength, 0
        mov     IsTyping, 0
        ret
ClearMessage endp

; Takes this frame's keys. Esc closes an open box, and then does not end the game.
RunChat proc uses ax
        .if IsTyping && ExitFlag
            mov     ExitFlag, 0
            call    ClearMessage
        .endif
        .while 1
            call    GetKey
            .break .if al == 0
            .if al == CR && IsTyping
                call    SendChat
            .elseif al == CR
                mov     IsTyping, 1
            .elseif IsTyping
                call    ProcessKey
            .endif
        .endw
        ret
RunChat endp

; ProcessKey adds a character from ' ' to '~' to Message, unless BufLength has reached ChatLength.
; BS turns the last one, if any, back into a zero. Other keys do nothing.
; In: AL = the key
ProcessKey proc uses bx
; BEGIN SOLUTION
        mov     bx, BufLength
        .if al == BS && bx > 0
            dec     bx
            mov     Message[bx], 0
        .elseif al >= ' ' && al <= '~' && bx < ChatLength
            mov     Message[bx], al
            inc     bx
        .endif
        mov     BufLength, bx
; END SOLUTION
        ret
ProcessKey endp

; SendChat copies Message into ChatOut and passes that to Transmit, unless BufLength is 0.
; Either way, it then calls ClearMessage.
SendChat proc uses cx si di
; BEGIN SOLUTION
        .if BufLength
            mov     di, offset Message
            mov     si, offset ChatOut.ChatStr
            call    StringCopy
            mov     si, offset ChatOut
            mov     cx, sizeof ChatMsg
            call    Transmit
        .endif
        call    ClearMessage
; END SOLUTION
        ret
SendChat endp

; Copies ChatLength characters.
; In: DI = where from, SI = where to
StringCopy proc uses ax bx
        mov     bx, 0
        .repeat
            mov     al, [di + bx]
            mov     [si + bx], al
            inc     bx
        .until bx == ChatLength
        ret
StringCopy endp

; Shows what the rival last said, for a while, and what is being typed.
DisplayChat proc uses bx dx di
        .if !TwoPlayer
            ret
        .endif
        .if Talk
            mov     Talk, 0
            mov     TalkTimer, ShowFrames
        .endif
        mov     bh, Transparency
        mov     dl, BoxColumn
        .if TalkTimer
            dec     TalkTimer
            mov     dh, HeardRow
            mov     bl, Orange
            call    DrawEmptyBox
            mov     di, offset RecvMsg
            call    PrintString
        .endif
        .if IsTyping
            mov     dh, TypedRow
            mov     bl, White
            call    DrawEmptyBox
            mov     di, offset Message
            call    PrintString
            add     dl, byte ptr BufLength
            mov     di, offset Cursor
            call    PrintString
        .endif
        ret
DisplayChat endp

; In: DH = the row of text that it goes round, BL = the colour of its rim
DrawEmptyBox proc uses ax cx dx di
        movzx   dx, dh
        shl     dx, 3
        sub     dx, (BoxHeight - 8) / 2
        mov     cx, (ScreenWidth - BoxWidth) / 2
        call    PixelOffset
        mov     cx, BoxWidth
        mov     dx, BoxHeight
        mov     al, Ink
        mov     ah, bl
        call    DrawPanel
        ret
DrawEmptyBox endp

cseg    ends
        end
