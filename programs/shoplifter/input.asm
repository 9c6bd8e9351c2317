; The keyboard and the mouse. Their handlers only note what happened, for the game to act on.

        include shop.inc

KEYBOARD_PORT   equ     60h
PIC_COMMAND     equ     20h
END_OF_INT      equ     20h
RELEASED        equ     80h             ; added to a scan code when its key comes up
ESCAPE_SCAN     equ     01h
MOUSE_MOVED     equ     1               ; the mouse driver's events
LEFT_PRESSED    equ     2

cseg    segment
        assume  cs:cseg, ds:cseg

PlayerAction    db      NoMove          ; a bit for each action whose key is down
ExitFlag        db      0
OldKbdV         dd      ?
MouseX          dw      ScreenWidth - 60
MouseY          dw      130
ButtonState     db      0               ; 1 after a click, until someone takes it

; Scan codes, each with its action.
ActionKeys      db      48h, MoveUp, 50h, MoveDown, 4Bh, MoveLeft, 4Dh, MoveRight
                db      39h, Pickup, 2Ah, Dash, 36h, Dash, 0

; What each scan code types, without Shift and with it.
PlainKeys       db      0, 0, '1234567890-=', BS, 0, 'qwertyuiop[]', CR, 0
                db      "asdfghjkl;'`", 0, '\zxcvbnm,./', 0, '*', 0, ' '
ShiftedKeys     db      0, 0, '!@#$%^&*()_+', BS, 0, 'QWERTYUIOP{}', CR, 0
                db      'ASDFGHJKL:"~', 0, '|ZXCVBNM<>?', 0, '*', 0, ' '

TypedKeys       db      16 dup (?)      ; a ring
KeysIn          dw      0
KeysOut         dw      0

; KbdInstall keeps vector 9 in OldKbdV, and points it at KbdHandler.
KbdInstall proc uses ax bx dx es
; BEGIN SOLUTION
        mov     ax, 3509h
        int     21h
        mov     word ptr OldKbdV, bx
        mov     word ptr OldKbdV + 2, es
        mov     dx, offset KbdHandler
        mov     ax, 2509h
        int     21h
; END SOLUTION
        ret
KbdInstall endp

; KbdUninstall puts OldKbdV back in vector 9.
KbdUninstall proc uses ax dx ds
; BEGIN SOLUTION
        lds     dx, OldKbdV
        mov     ax, 2509h
        int     21h
; END SOLUTION
        ret
KbdUninstall endp

; KbdHandler runs when a key goes down or comes up, with anything in DS. A key of ActionKeys sets
; its bit of PlayerAction while it is down. Esc going down sets ExitFlag to 1, and any other key
; going down is passed to QueueKey.
KbdHandler proc far
; BEGIN SOLUTION
        pusha
        push    ds
        push    cs
        pop     ds
        in      al, KEYBOARD_PORT
        mov     ah, al
        and     ah, not RELEASED
        mov     bx, offset ActionKeys
        .while byte ptr [bx] && [bx] != ah
            add     bx, 2
        .endw
        .if byte ptr [bx]
            mov     ah, [bx + 1]
            or      PlayerAction, ah
            .if al & RELEASED
                xor     PlayerAction, ah
            .endif
        .endif
        .if al == ESCAPE_SCAN
            mov     ExitFlag, 1
        .elseif !(al & RELEASED)
            call    QueueKey
        .endif
        mov     al, END_OF_INT
        out     PIC_COMMAND, al
        pop     ds
        popa
; END SOLUTION
        iret
KbdHandler endp

; Keeps what a key types, for GetKey.
; In: AL = its scan code
QueueKey proc uses ax bx
        movzx   bx, al
        .if al == 48h || al == 4Bh
            mov     al, UpKey
        .elseif al == 50h || al == 4Dh
            mov     al, DownKey
        .elseif bx >= ShiftedKeys - PlainKeys
            mov     al, 0
        .elseif PlayerAction & Dash
            mov     al, ShiftedKeys[bx]
        .else
            mov     al, PlainKeys[bx]
        .endif
        mov     bx, KeysIn
        mov     TypedKeys[bx], al
        inc     bx
        and     bx, sizeof TypedKeys - 1
        .if al && bx != KeysOut
            mov     KeysIn, bx
        .endif
        ret
QueueKey endp

; Out: AL = the next character that was typed, or 0
GetKey  proc uses bx
        mov     al, 0
        mov     bx, KeysOut
        .if bx != KeysIn
            mov     al, TypedKeys[bx]
            inc     bx
            and     bx, sizeof TypedKeys - 1
            mov     KeysOut, bx
        .endif
        ret
GetKey  endp

; Drops the keys and clicks that were meant for the screen before.
ForgetInput proc
        push    KeysIn
        pop     KeysOut
        mov     ExitFlag, 0
        mov     ButtonState, 0
        ret
ForgetInput endp

; MouseInstall resets the mouse driver, and has it call MouseHandler when the mouse moves or its
; left button goes down. The driver's pointer stays hidden, since the menus draw their own.
MouseInstall proc uses ax bx cx dx es
; BEGIN SOLUTION
        mov     ax, 0
        int     33h
        push    cs
        pop     es
        mov     dx, offset MouseHandler
        mov     cx, MOUSE_MOVED or LEFT_PRESSED
        mov     ax, 0Ch
        int     33h
; END SOLUTION
        ret
MouseInstall endp

MouseUninstall proc uses ax bx
        mov     ax, 0
        int     33h
        ret
MouseUninstall endp

; MouseHandler sets MouseX and MouseY to the pixel that the mouse is on, and ButtonState to 1 if
; the left button went down. The driver calls it with anything in DS.
; In: AX = the events, CX = twice the pixel's x, DX = its y
MouseHandler proc far uses cx
; BEGIN SOLUTION
        shr     cx, 1
        mov     cs:MouseX, cx
        mov     cs:MouseY, dx
        .if ax & LEFT_PRESSED
            mov     cs:ButtonState, 1
        .endif
; END SOLUTION
        ret
MouseHandler endp

cseg    ends
        end
