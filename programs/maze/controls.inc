; The keys, and what each one does. maze3d.asm includes this at the end of its segment.

        public  _ShowMaze, _MazeManual, _FXIT
        extrn   ShowMaze:near, ShowMode:near, UpdateTextScreen:near
        extrn   Adv:near, TurboAdv:near, AutoAdv:near, AutoSolve:near
        extrn   dosxit:near

Facing      db  NORTH

ARROW_KEY   equ 100h                    ; added to a scan code, to tell it from a character

; Each action gets the mouse's direction in AL, and may change it. The view is drawn afterwards.
KeyActions  dw  ARROW_KEY + NORTHKEY, GoForward
            dw  ARROW_KEY + SOUTHKEY, StepBack
            dw  ARROW_KEY + WESTKEY,  TurnLeft
            dw  ARROW_KEY + EASTKEY,  TurnRight
            dw  'g', UseGraphics
            dw  't', UseText
            dw  'v', ToggleVisited
            dw  'm', ChooseMode
            dw  '+', GoSlower
            dw  '-', GoFaster
KEY_COUNT   equ ($ - KeyActions) / 4

; What the up arrow does, for each mazemode
WaysForward dw  Adv, TurboAdv, AutoAdv, AutoSolve

; Shows the map, when the maze has been loaded.
_ShowMaze proc  far
        push    ds
        push    es
        push    cs
        pop     ds
        call    UseText
        pop     es
        pop     ds
        ret
_ShowMaze endp

; Obeys the keys until Q is pressed. It keeps the registers that a caller in C relies on.
_MazeManual proc far
        pusha
        push    ds
        push    es
        push    cs
        pop     ds
        push    VIDSEG
        pop     es
        mov     si, _POS
play:
        mov     al, Facing
        mov     di, _POS
        call    UpdateScreen
next_key:
        call    ReadKey
        cmp     ax, 'q'
        je      quit_game
        mov     bx, offset KeyActions
        mov     cx, KEY_COUNT
find_key:
        cmp     ax, [bx]
        je      obey_key
        add     bx, 4
        loop    find_key
        jmp     next_key
obey_key:
        mov     al, Facing
        push    _POS
        call    word ptr [bx + 2]
        pop     si                      ; where the mouse was
        mov     Facing, al
        jmp     play
quit_game:
        TMODE
        pop     es
        pop     ds
        popa
        ret
_MazeManual endp

; Ends the program.
_FXIT   proc    far
        mov     al, 0
        call    dosxit
_FXIT   endp

; Draws the mouse's move on whichever screen is showing.
; In: SI = the cell that it left, DI = the cell that it is in, AL = its direction
UpdateScreen proc near
        cmp     VidMode, GRMODE
        je      update_view
        call    UpdateTextScreen
        ret
update_view:
        call    UpdateGRScreen
        ret
UpdateScreen endp

; Waits for a key.
; Out: AX = its character in lower case, or else ARROW_KEY plus its scan code
ReadKey proc    near
        mov     ah, 0
        call    kbdin
        test    al, al
        jz      read_scan_code
        cmp     al, 'A'
        jb      key_read
        cmp     al, 'Z'
        ja      key_read
        add     al, 'a' - 'A'
key_read:
        ret
read_scan_code:
        call    kbdin
        add     ax, ARROW_KEY
        ret
ReadKey endp

GoForward proc  near
        mov     bl, mazemode
        mov     bh, 0
        add     bx, bx
        jmp     WaysForward[bx]
GoForward endp

StepBack proc   near
        xor     al, 2                   ; the opposite direction
        call    Adv
        xor     al, 2
        ret
StepBack endp

TurnLeft proc   near
        dec     al
        and     al, 3
        ret
TurnLeft endp

TurnRight proc  near
        inc     al
        and     al, 3
        ret
TurnRight endp

UseGraphics proc near
        mov     VidMode, GRMODE
        GMODE
        ret
UseGraphics endp

UseText proc    near
        mov     VidMode, TEXTMODE
        TMODE
        call    ShowMaze
        call    ShowMode
        ret
UseText endp

; Takes a decision point under the mouse to its next state: visited, finished, and new again.
ToggleVisited proc near
        mov     bx, _POS
        cmp     _MAZE[bx], DECPOS
        jb      toggled
        inc     _MAZE[bx]
        cmp     _MAZE[bx], FINPOS
        jbe     toggled
        mov     _MAZE[bx], DECPOS
toggled:
        ret
ToggleVisited endp

ChooseMode proc near
        push    ax
        call    ReadKey
        sub     ax, '0'
        cmp     ax, MODEAUTOSOLVE
        ja      mode_chosen
        mov     mazemode, al
mode_chosen:
        pop     ax
        jmp     ShowSettings
ChooseMode endp

GoSlower proc   near
        cmp     mazedelay, 255
        je      ShowSettings
        inc     mazedelay
        jmp     ShowSettings
GoSlower endp

GoFaster proc   near
        cmp     mazedelay, 0
        je      ShowSettings
        dec     mazedelay
        jmp     ShowSettings
GoFaster endp

; Only the map has labels.
ShowSettings proc near
        cmp     VidMode, TEXTMODE
        jne     settings_shown
        call    ShowMode
settings_shown:
        ret
ShowSettings endp
