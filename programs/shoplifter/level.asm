; The level: reading its file, asking what is where, and drawing it.

        include shop.inc

HalfFootX       equ     6               ; a person's feet reach this far from their position
HalfFootY       equ     3
ColumnsShown    equ     ScreenWidth / TileSize + 1
SkirtingColour  equ     3
SkirtingHeight  equ     3

cseg    segment
        assume  cs:cseg, ds:cseg

CurrentLevel    LevelType <>
CurrentPosition dw      ScrollMin       ; the x in the level of the screen's left edge
ItemValues      dw      10, 15, 20, 25, 40, 50, 100, 0, 0       ; from Cash to Clock

ShopFile        db      'levels\level'
ShopDigit       db      '1.txt', 0
MallFile        db      'levels\mall.txt', 0
BeachFile       db      'levels\beach.txt', 0
NotALevel       db      ': it must be a line of 2 tiles, and then 16 lines of 59.', CR, LF, 0
NoWayThrough    db      ': it needs a start (@) and an exit (E) on free floor.', CR, LF, 0

; Fills CurrentLevel, or ends the program with a message.
; In: AX = the level's number, from 0
LoadLevel proc uses ax bx cx dx si es
        .if ax == MallScene
            mov     dx, offset MallFile
        .elseif ax == BeachScene
            mov     dx, offset BeachFile
        .else
            mov     dx, offset ShopFile
            mov     ShopDigit, '1'
            add     ShopDigit, al
        .endif
        call    ReadFile
        call    ParseLevel
        mov     si, offset NotALevel
        jc      RejectFile
        .if ax < NumLevels
            mov     si, offset NoWayThrough
            irp     mark, <StartMark, ExitMat>
            mov     bl, mark
            call    CheckMark
            jc      RejectFile
            endm
        .endif
        ret
LoadLevel endp

; Copies a level's text to CurrentLevel, less what editors add: a byte order mark, carriage
; returns, and spaces or lines at an end.
; In:  ES:SI = the text, CX = its length
; Out: CF = 1 if it is not a level
ParseLevel proc uses ax bx cx si di
        add     cx, si
        .while si < cx && byte ptr es:[si] >= 80h
            inc     si
        .endw
        mov     di, 0
        mov     bx, 2                   ; where the next line feed belongs
        .while si < cx
            mov     al, es:[si]
            inc     si
            .continue .if al == CR || (al == ' ' && di == bx) || (al <= ' ' && di == SizeLevelFile)
            cmp     di, SizeLevelFile
            je      damaged
            .if di == bx
                cmp     al, LF
                jne     damaged
                mov     al, Blank
                add     bx, LevelColumns
            .elseif al < FirstTile || al >= FirstTile + NumTiles
                jmp     damaged
            .endif
            mov     byte ptr CurrentLevel[di], al
            inc     di
        .endw
        cmp     di, SizeLevelFile       ; sets CF if it is short
        ret
damaged:
        stc
        ret
ParseLevel endp

; In:  BL = a character
; Out: CF = 1 unless the items have it, at a place where one can stand
CheckMark proc uses ax dx
        call    FindItem
        .if !carry?
            call    IsBlocked
        .endif
        ret
CheckMark endp

; In:  BL = a character
; Out: AX, DX = the middle of the first cell of the items that has it, or CF = 1
FindItem proc uses cx si
        mov     si, 0
        .while CurrentLevel.Items[si] != bl
            inc     si
            .if si == LevelCells
                stc
                ret
            .endif
        .endw
        mov     ax, si
        mov     cl, LevelColumns
        div     cl
        movzx   dx, al
        movzx   ax, ah
        imul    ax, TileSize
        imul    dx, TileSize
        add     ax, TileSize / 2
        add     dx, TileSize / 2        ; clears CF
        ret
FindItem endp

; Out: AX = the worth of the items that are left
SumLoot proc uses bx si
        mov     ax, 0
        mov     si, 0
        .repeat
            movzx   bx, CurrentLevel.Items[si]
            .if bx >= Cash && bx <= Clock
                add     bx, bx
                add     ax, ItemValues[bx - 2 * Cash]
            .endif
            inc     si
        .until si == LevelCells
        ret
SumLoot endp

; In:  AX, DX = a point in the level
; Out: BX = its cell, as an index into BkgData or Items
CellAt  proc uses ax cx
        mov     cl, TileSize
        div     cl
        movzx   bx, al
        mov     ax, dx
        div     cl
        mov     cl, LevelColumns
        mul     cl
        add     bx, ax
        ret
CellAt  endp

; In:  AX, DX = a point, which may be beyond the level's ends
; Out: CF = 1 if it is off the floor, or something stands there
IsSolid proc uses bx
        .if dx < FloorTop || dx >= FloorBottom
            stc
            ret
        .endif
        .if ax < MaxLevelLen
            call    CellAt
            .if CurrentLevel.BkgData[bx] != Blank
                stc
                ret
            .endif
        .endif
        clc
        ret
IsSolid endp

; In:  AX, DX = a position
; Out: CF = 1 if a person cannot stand there
IsBlocked proc uses ax dx
        .if ax < ScrollMin + HalfFootX || ax >= MaxLevelLen - HalfFootX
            stc
            ret
        .endif
        sub     ax, HalfFootX           ; round the four corners of the feet
        sub     dx, HalfFootY
        call    IsSolid
        jc      done
        add     ax, 2 * HalfFootX
        call    IsSolid
        jc      done
        add     dx, 2 * HalfFootY
        call    IsSolid
        jc      done
        sub     ax, 2 * HalfFootX
        call    IsSolid
done:   ret
IsBlocked endp

; Out: BX = the leftmost column that shows, DI = the offset in the double buffer of its top left,
;      which is up to 19 pixels off the screen. That is all there is to smooth scrolling.
FirstColumn proc uses ax dx
        mov     ax, CurrentPosition
        mov     dx, 0
        mov     bx, TileSize
        div     bx
        mov     bx, ax
        mov     di, Origin
        sub     di, dx
        ret
FirstColumn endp

; DrawBackground covers the top WallRows rows of the level with its BkgTile and the others with its
; FloorTile, ColumnsShown tiles across from FirstColumn. Then it calls DrawSkirting.
DrawBackground proc uses bx cx dx si di
; BEGIN SOLUTION
        call    FirstColumn
        mov     dx, 0
        .repeat
            movzx   si, CurrentLevel.BkgTile
            .if dx >= WallRows
                movzx   si, CurrentLevel.FloorTile
            .endif
            sub     si, FirstTile
            mov     cx, ColumnsShown
            .repeat
                call    DrawTile
                add     di, TileSize
            .untilcxz
            add     di, TileSize * Pitch - ColumnsShown * TileSize
            inc     dx
        .until dx == LevelRows
        call    DrawSkirting
; END SOLUTION
        ret
DrawBackground endp

DrawSkirting proc uses ax cx dx di
        mov     di, Origin + (FloorTop - SkirtingHeight) * Pitch
        mov     cx, ScreenWidth
        mov     dx, SkirtingHeight
        mov     al, SkirtingColour
        call    FillBox
        ret
DrawSkirting endp

; Draws the furniture and the items.
DrawLevelTiles proc uses ax bx cx dx di
        call    FirstColumn
        mov     dx, ColumnsShown
        .if di == Origin
            dec     dx                  ; the last column is wholly off the screen
        .endif
        .repeat
            push    bx
            push    di
            mov     cx, LevelRows
            .repeat
                irp     layer, <BkgData, Items>
                mov     al, CurrentLevel.layer[bx]
                .if al != Blank
                    call    DrawCell
                .endif
                endm
                add     bx, LevelColumns
                add     di, TileSize * Pitch
            .untilcxz
            pop     di
            pop     bx
            inc     bx
            add     di, TileSize
            dec     dx
        .until zero?
        ret
DrawLevelTiles endp

; In: AL = a cell's character, BX = the cell, DI = its offset in the double buffer
DrawCell proc uses ax si di
        movzx   si, al
        sub     si, FirstTile
        .if al >= Cash && al <= Clock && bx >= LevelColumns
            imul    ax, bx, 3           ; items bob, each in its own time, to catch the eye
            add     ax, FrameCount
            .if ax & 8
                sub     di, Pitch
            .endif
        .endif
        .if IsOpaque[si]
            call    DrawTile
        .else
            call    DrawTileTrans
        .endif
        ret
DrawCell endp

; Draws someone, if they are in view.
; In: AX, DX = their position, SI = their image
DrawPerson proc uses cx dx di
        mov     cx, ax
        sub     cx, CurrentPosition
        sub     cx, TileSize / 2
        .if sword ptr cx > -TileSize && sword ptr cx < ScreenWidth
            .if dx >= FloorTop && dx < FloorBottom
                sub     dx, FeetRow
                call    PixelOffset
                call    DrawCharacter
            .endif
        .endif
        ret
DrawPerson endp

cseg    ends
        end
