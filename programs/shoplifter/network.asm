; Two players, through NetLib. Each machine runs its own copy of the shop, and they race.
;
; Any packet may be lost, so each says all there is to say and is sent over and over: HELLO until
; the race starts, UPDATE during it, and GOODBYE afterwards.

        include shop.inc

PatienceFrames  equ     5 * FrameRate   ; a rival who is silent for this long has vanished
CountdownFrames equ     3 * FrameRate
Nowhere         equ     -100

cseg    segment
        assume  cs:cseg, ds:cseg
        extrn   NetInit:near, NetRelease:near, SendPacket:near, TXBuffer:byte

grp_name        db      'ShopLifterGame$$'
my_name         db      'ShopLifterNo00$$'      ; NetInit counts the digits up to a free number

TwoPlayer       db      0
MyNum           db      0
Join            db      0               ; a rival has said hello
Exit            db      0               ; the rival has said goodbye
Lost            db      0               ; the rival has vanished
Silence         dw      0               ; frames since the rival was heard

RivalNum        db      0
RivalLevel      db      0
RivalDifficulty db      0
RivalResult     db      Playing
PlayerTwoScore  dw      0
RivalX          dw      Nowhere
RivalY          dw      0
RivalImage      db      0

HelloOut        HelloMsg <>
UpdateOut       UpdateMsg <>
GoodByeOut      GoodByeMsg <>
PacketSizes     dw      sizeof HelloMsg, sizeof UpdateMsg, sizeof GoodByeMsg, sizeof ChatMsg

CancelButton    ButtonType <ScreenWidth / 2, 128, CancelText, CancelHint>
CancelText      db      'Cancel', 0
CancelHint      db      'The first one here picks the shop', 0
NetworkMsg      db      'Looking for another player...', 0
SuccessNet      db      'Found one! The race starts in #', 0

; NetPost is called by NetLib, in an interrupt, with each packet, this machine's own included.
; It drops one of an unknown MsgType, one whose length is not that type's entry of PacketSizes,
; and one from MyNum. Until Join, it takes only a HELLO, and after that only packets from RivalNum.
; For those that it takes, it clears Silence and calls TakeHello, TakeUpdate, TakeGoodBye or
; TakeChat, with BX as it was.
; In: BX = the packet, AX = its length
NetPost proc uses ax dx si
; BEGIN SOLUTION
        mov     dl, [bx].GenericMsg.MsgType
        mov     dh, [bx].GenericMsg.PlayerNum
        .if dl < HELLO || dl > CHATMES || dh == MyNum
            ret
        .endif
        movzx   si, dl
        add     si, si
        .if ax != PacketSizes[si - 2 * HELLO]
            ret
        .elseif (Join && dh != RivalNum) || (!Join && dl != HELLO)
            ret
        .endif
        mov     Silence, 0
        .if dl == HELLO
            call    TakeHello
        .elseif dl == UPDATE
            call    TakeUpdate
        .elseif dl == GOODBYE
            call    TakeGoodBye
        .else
            call    TakeChat
        .endif
; END SOLUTION
        ret
NetPost endp

; Copies a field of the packet at BX to a variable.
take    macro   variable, field, register
        mov     register, [bx].field
        mov     variable, register
        endm

TakeHello proc uses ax
        .if !Join && [bx].HelloMsg.Level < NumLevels && [bx].HelloMsg.Difficulty <= 2
            take    RivalNum, HelloMsg.PlayerNum, al
            take    RivalLevel, HelloMsg.Level, al
            take    RivalDifficulty, HelloMsg.Difficulty, al
            mov     Join, 1
        .endif
        ret
TakeHello endp

TakeUpdate proc uses ax
        .if !Exit && [bx].UpdateMsg.Image < RivalImages         ; a late one must not undo a goodbye
            take    PlayerTwoScore, UpdateMsg.Money, ax
            take    RivalX, UpdateMsg.PositionX, ax
            take    RivalY, UpdateMsg.PositionY, ax
            take    RivalImage, UpdateMsg.Image, al
        .endif
        ret
TakeUpdate endp

TakeGoodBye proc uses ax
        .if !Exit && [bx].GoodByeMsg.Won >= GaveUp && [bx].GoodByeMsg.Won <= Escaped
            take    RivalResult, GoodByeMsg.Won, al
            take    PlayerTwoScore, GoodByeMsg.Money, ax
            mov     Exit, 1
        .endif
        ret
TakeGoodBye endp

TakeChat proc uses si di
        lea     di, [bx].ChatMsg.ChatStr
        mov     si, offset RecvMsg
        call    StringCopy
        mov     Talk, 1
        ret
TakeChat endp

; Sends a packet, with MyNum as its PlayerNum.
; In: SI = the packet, CX = its length
Transmit proc uses es
        pusha
        push    ds
        pop     es
        mov     di, offset TXBuffer
        mov     ax, cx
        rep movsb
        mov     cl, MyNum
        mov     TXBuffer[GenericMsg.PlayerNum], cl
        call    SendPacket
        popa
        ret
Transmit endp

; Joins the network, with no rival yet.
OpenNetwork proc uses es
        pusha
        mov     word ptr my_name[12], '00'
        call    NetInit
        mov     MyNum, al
        mov     ThisPlayer.PlayerNum, al
        mov     TwoPlayer, 1
        call    ForgetRival
        popa
        ret
OpenNetwork endp

ForgetRival proc
        mov     Join, 0
        mov     Exit, 0
        mov     Lost, 0
        mov     PlayerTwoScore, 0
        mov     RivalX, Nowhere
        call    ResetChat
        ret
ForgetRival endp

CloseNetwork proc uses es
        .if TwoPlayer
            pusha
            call    NetRelease
            popa
            mov     TwoPlayer, 0
        .endif
        ret
CloseNetwork endp

; The screen on which two players find each other. The one with the lower number picks the shop.
; Out: CF = 1 if this player gave up waiting
InitNetwork proc uses ax bx cx dx si
        call    OpenNetwork
        mov     dx, offset MainMenuImg
        call    OpenScreen
        mov     bx, CountdownFrames
        .repeat
            call    SayHello
            call    DrawLobby
            mov     si, offset CancelButton
            mov     cx, 1
            call    RunButtons
            .if ax != NoButton
                stc
                ret
            .endif
            .if Join
                dec     bx
            .endif
        .until bx == 0
        mov     al, RivalNum
        .if al < MyNum
            movzx   ax, RivalLevel
            mov     SelectedLevel, ax
            mov     al, RivalDifficulty
            mov     PlayerDifficulty, al
        .endif
        clc
        ret
InitNetwork endp

; In: BX = frames until the race
DrawLobby proc uses ax bx cx dx di
        call    DrawBackdrop
        call    DrawTitle
        mov     di, Origin + 72 * Pitch + 24
        mov     cx, ScreenWidth - 2 * 24
        mov     dx, 32
        mov     ax, Steel shl 8 + Ink
        call    DrawPanel
        mov     di, offset NetworkMsg
        .if Join
            lea     ax, [bx + FrameRate - 1]
            mov     bl, FrameRate
            div     bl
            cbw
            mov     di, offset SuccessNet
            call    Format
        .endif
        mov     cx, ScreenWidth / 2
        mov     dx, 84
        mov     bl, White
        call    PrintCentred
        ret
DrawLobby endp

SayHello proc uses ax cx si
        mov     al, byte ptr SelectedLevel
        mov     HelloOut.Level, al
        mov     al, PlayerDifficulty
        mov     HelloOut.Difficulty, al
        mov     si, offset HelloOut
        mov     cx, sizeof HelloMsg
        call    Transmit
        ret
SayHello endp

; Called every frame of a race and after it. Tells the rival how things stand, and sets Lost if
; they have gone quiet.
KeepInTouch proc uses ax cx si
        .if Silence < PatienceFrames
            inc     Silence
        .else
            mov     Lost, 1
        .endif
        mov     ax, ThisPlayer.Score
        .if GameOver == Playing
            mov     UpdateOut.Money, ax
            mov     ax, ThisPlayer.PositionX
            mov     UpdateOut.PositionX, ax
            mov     ax, ThisPlayer.PositionY
            mov     UpdateOut.PositionY, ax
            mov     al, ThisPlayer.CurrentImage
            mov     UpdateOut.Image, al
            mov     si, offset UpdateOut
            mov     cx, sizeof UpdateMsg
        .else
            mov     GoodByeOut.Money, ax
            mov     al, GameOver
            mov     GoodByeOut.Won, al
            mov     si, offset GoodByeOut
            mov     cx, sizeof GoodByeMsg
        .endif
        call    Transmit
        ret
KeepInTouch endp

DrawRival proc uses ax dx si
        .if TwoPlayer
            mov     ax, RivalX
            mov     dx, RivalY
            mov     si, ax              ; the legs swing as the position changes
            add     si, dx
            shr     si, 4
            and     si, 1
            movzx   ax, RivalImage
            or      si, ax
            add     si, RivalImages
            mov     ax, RivalX
            call    DrawPerson
        .endif
        ret
DrawRival endp

cseg    ends
        end
