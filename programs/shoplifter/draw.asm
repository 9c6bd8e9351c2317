; Drawing into the double buffer, and showing it. A frame may take 100,000 instructions, and the
; screen has 64,000 pixels, so everything here moves four pixels at a time.

        include shop.inc

TitleTop        equ     14

; Draws four pixels from DS:SI + n at ES:DI + n, where their mask lets them through. It flips just
; those bits of the old pixels that differ from the new ones.
blend   macro   n
        mov     eax, es:[di + n]
        xor     eax, [si + n]
        and     eax, [si + n + MaskOffset]
        xor     es:[di + n], eax
        endm

cseg    segment
        assume  cs:cseg, ds:cseg

; DumpBuffer copies the BufferRows rows of the double buffer, less their margins, to the top of the
; screen, and blacks out the rows below. It may take 20,000 steps.
DumpBuffer proc uses ax cx dx si di ds es
; BEGIN SOLUTION
        mov     ax, seg DoubleBuffer
        mov     ds, ax
        mov     ax, VidGrSeg
        mov     es, ax
        mov     si, Origin
        mov     di, 0
        mov     dx, BufferRows
        .repeat
            mov     cx, ScreenWidth / 4
            rep movsd
            add     si, Pitch - ScreenWidth
            dec     dx
        .until zero?
        mov     eax, Black
        mov     cx, (ScreenHeight - BufferRows) * ScreenWidth / 4
        rep stosd
; END SOLUTION
        ret
DumpBuffer endp

; DrawTile draws the whole of a tile, transparent pixels too. It may take 200 steps.
; In: SI = the tile's number, DI = the offset in the double buffer of its top left
DrawTile proc uses ax si di ds es
; BEGIN SOLUTION
        mov     ax, seg DoubleBuffer
        mov     es, ax
        mov     ax, seg TileArray
        mov     ds, ax
        imul    si, TileBytes
        add     si, offset TileArray
        rept    TileSize                ; written out, since a loop's own steps would add up
        rept    TileSize / 4
        movsd
        endm
        add     di, Pitch - TileSize
        endm
; END SOLUTION
        ret
DrawTile endp

; DrawTileTrans draws a tile, but for its transparent pixels. It may take 600 steps.
; In: SI = the tile's number, DI = the offset in the double buffer of its top left
DrawTileTrans proc uses ax cx si ds
; BEGIN SOLUTION
        mov     ax, seg TileArray
        mov     ds, ax
        imul    si, TileBytes
        add     si, offset TileArray
        mov     cx, TileSize
        call    DrawMasked
; END SOLUTION
        ret
DrawTileTrans endp

; DrawCharacter draws one of CharacterArray, but for its transparent pixels. It may take 800 steps.
; In: SI = the image's number, DI = the offset in the double buffer of its top left
DrawCharacter proc uses ax cx si ds
; BEGIN SOLUTION
        mov     ax, seg CharacterArray
        mov     ds, ax
        imul    si, CharBytes
        add     si, offset CharacterArray
        mov     cx, CharHeight
        call    DrawMasked
; END SOLUTION
        ret
DrawCharacter endp

; Draws a picture that is one tile wide, through its mask.
; In: DS:SI = its pixels, CX = its height, DI = the offset in the double buffer
DrawMasked proc uses ax cx si di es
        mov     ax, seg DoubleBuffer
        mov     es, ax
        .repeat
            irp     n, <0, 4, 8, 12, 16>
            blend   n
            endm
            add     si, TileSize
            add     di, Pitch
            dec     cx
        .until zero?
        ret
DrawMasked endp

; Draws the heading that LoadTitle loaded.
DrawTitle proc uses ax cx dx si di ds es
        mov     ax, seg DoubleBuffer
        mov     es, ax
        mov     ax, seg TitleImage
        mov     ds, ax
        mov     si, offset TitleImage
        mov     di, Origin + TitleTop * Pitch + (ScreenWidth - TitleWidth) / 2
        mov     dx, TitleHeight
        .repeat
            mov     cx, TitleWidth / 16
            .repeat
                irp     n, <0, 4, 8, 12>
                blend   n
                endm
                add     si, 16
                add     di, 16
            .untilcxz
            add     di, Pitch - TitleWidth
            dec     dx
        .until zero?
        ret
DrawTitle endp

; In:  CX = x, DX = y
; Out: DI = that pixel's offset in the double buffer
PixelOffset proc
        imul    di, dx, Pitch
        add     di, cx
        add     di, Origin
        ret
PixelOffset endp

; In: DI = the offset of the top left, CX = the width, DX = the height (at least 1), AL = the colour
FillBox proc uses ax bx cx dx di es
        push    seg DoubleBuffer
        pop     es
        movzx   eax, al
        imul    eax, 01010101h          ; the colour, four times
        mov     bx, cx
        .repeat
            mov     cx, bx
            shr     cx, 2
            rep stosd
            mov     cx, bx
            and     cx, 3
            rep stosb
            sub     di, bx
            add     di, Pitch
            dec     dx
        .until zero?
        ret
FillBox endp

; Draws a box with a rim and cut corners.
; In: as for FillBox, and AH = the rim's colour
DrawPanel proc uses ax bx cx dx di
        sub     cx, 2
        sub     dx, 2
        add     di, Pitch + 1
        call    FillBox
        mov     al, ah
        imul    bx, dx, Pitch
        push    dx                      ; the top and bottom
        push    di
        mov     dx, 1
        sub     di, Pitch
        call    FillBox
        lea     di, [di + bx + Pitch]
        call    FillBox
        pop     di
        pop     dx
        push    es                      ; the sides
        push    seg DoubleBuffer
        pop     es
        mov     bx, cx
        mov     cx, dx
        .repeat
            mov     es:[di - 1], al
            mov     es:[di + bx], al
            add     di, Pitch
        .untilcxz
        pop     es
        ret
DrawPanel endp

; Clears the double buffer to black.
FillScreen proc uses ax cx dx di
        mov     di, Origin
        mov     cx, ScreenWidth
        mov     dx, BufferRows
        mov     al, Black
        call    FillBox
        ret
FillScreen endp

; Clears the screen too.
InitBuffer proc
        call    FillScreen
        call    DumpBuffer
        ret
InitBuffer endp

cseg    ends
        end
