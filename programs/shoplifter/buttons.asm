; What all the menus share: a scrolling backdrop, and buttons for the mouse or the keys.

        include shop.inc

ButtonWidth     equ     144
ButtonHeight    equ     16
LowestPointer   equ     BufferRows - TileSize

cseg    segment
        assume  cs:cseg, ds:cseg

Hovered         dw      0               ; the button that is lit
LastMouseX      dw      0
LastMouseY      dw      0
Drift           dw      1               ; the way that the backdrop scrolls

; Gets ready for a menu.
; In: DX = the name of its heading's file
OpenScreen proc uses dx
        call    LoadTitle
        mov     dx, DimLight
        call    SetLighting
        call    ForgetInput
        mov     Hovered, 0
        ret
OpenScreen endp

; Draws the level that is loaded, a little further along each time.
DrawBackdrop proc uses ax
        .if CurrentPosition >= ScrollMax
            mov     Drift, -1
        .elseif CurrentPosition <= ScrollMin
            mov     Drift, 1
        .endif
        mov     ax, Drift
        add     CurrentPosition, ax
        call    DrawBackground
        call    DrawLevelTiles
        call    DrawFooter
        ret
DrawBackdrop endp

; Finishes a menu's frame with its buttons and the pointer, shows it, and sees what was chosen.
; In:  SI = the buttons, CX = how many. Esc chooses the last.
; Out: AX = the number of the one chosen, or NoButton
RunButtons proc uses bx
        call    DrawButtons
        call    DrawPointer
        call    ShowFrame
        call    ReadMouse
        .if ax == NoButton
            call    ReadMenuKeys
        .endif
        .if ax != NoButton
            push    ax
            mov     ax, PickSound
            call    PlayIt
            pop     ax
        .endif
        ret
RunButtons endp

; In and out: as for RunButtons
ReadMouse proc uses bx dx
        mov     bl, 0
        xchg    bl, ButtonState         ; in one step, so that no click slips between two
        call    ButtonUnderMouse
        mov     dx, MouseX
        xchg    dx, LastMouseX
        .if dx == LastMouseX
            mov     dx, MouseY
            .if dx == LastMouseY && !bl
                mov     ax, NoButton    ; a mouse at rest leaves the choice to the keys
            .endif
        .endif
        push    MouseY
        pop     LastMouseY
        .if ax != NoButton
            mov     Hovered, ax
        .endif
        .if !bl
            mov     ax, NoButton
        .endif
        ret
ReadMouse endp

; In and out: as for RunButtons
ButtonUnderMouse proc uses bx dx si
        mov     ax, 0
        .repeat
            mov     bx, MouseX
            sub     bx, [si].ButtonType.Middle
            add     bx, ButtonWidth / 2
            mov     dx, MouseY
            sub     dx, [si].ButtonType.Top
            .if bx < ButtonWidth && dx < ButtonHeight
                ret
            .endif
            add     si, sizeof ButtonType
            inc     ax
        .until ax == cx
        mov     ax, NoButton
        ret
ButtonUnderMouse endp

; In and out: as for RunButtons
ReadMenuKeys proc
        .if ExitFlag
            mov     ExitFlag, 0
            mov     ax, cx
            dec     ax
            ret
        .endif
        call    GetKey
        .if al == CR
            mov     ax, Hovered
            ret
        .elseif al == UpKey
            .if Hovered == 0
                mov     Hovered, cx
            .endif
            dec     Hovered
        .elseif al == DownKey
            inc     Hovered
            .if Hovered == cx
                mov     Hovered, 0
            .endif
        .endif
        mov     ax, NoButton
        ret
ReadMenuKeys endp

; In: SI = the buttons, CX = how many
DrawButtons proc uses ax bx dx si di
        mov     dx, 0
        .repeat
            mov     ax, Steel shl 8 + Navy
            mov     bl, White
            .if dx == Hovered
                mov     di, [si].ButtonType.Hint
                call    PrintHint
                mov     ax, Yellow shl 8 + Magenta
            .endif
            call    DrawButton
            add     si, sizeof ButtonType
            inc     dx
        .until dx == cx
        ret
DrawButtons endp

; In: SI = a button, AL = its colour, AH = its rim's, BL = its caption's
DrawButton proc uses cx dx di
        mov     cx, [si].ButtonType.Middle
        mov     dx, [si].ButtonType.Top
        pusha
        sub     cx, ButtonWidth / 2
        call    PixelOffset
        mov     cx, ButtonWidth
        mov     dx, ButtonHeight
        call    DrawPanel
        popa
        add     dx, (ButtonHeight - 8) / 2
        mov     di, [si].ButtonType.Caption
        call    PrintCentred
        ret
DrawButton endp

DrawPointer proc uses cx dx si di
        mov     cx, MouseX
        mov     dx, MouseY
        .if dx > LowestPointer
            mov     dx, LowestPointer
        .endif
        call    PixelOffset
        mov     si, Pointer - FirstTile
        call    DrawTileTrans
        ret
DrawPointer endp

cseg    ends
        end
