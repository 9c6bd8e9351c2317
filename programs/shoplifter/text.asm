; Text in the double buffer, in the BIOS's 8 by 8 font. Strings end with a zero.

        include shop.inc

cseg    segment
        assume  cs:cseg, ds:cseg

Font            db      128 * 8 dup (?)         ; a byte to a row, and a bit to a pixel
RowMasks        db      256 * 8 dup (?)         ; for each such byte, a mask byte to a pixel
StarShape       db      10h, 38h, 0FEh, 7Ch, 38h, 6Ch, 44h, 0
Formatted       db      64 dup (?)

LoadFont proc uses ax bx cx dx si di bp es
        mov     ax, 1130h               ; ES:BP = the font
        mov     bh, 3
        int     10h
        mov     si, 0
        .repeat
            mov     eax, es:[bp + si]
            mov     dword ptr Font[si], eax
            add     si, 4
        .until si == sizeof Font
        push    ds
        pop     es
        mov     si, offset StarShape
        mov     di, offset Font + 8 * StarSign
        movsd
        movsd
        mov     di, offset RowMasks
        mov     dl, 0
        .repeat
            mov     cx, 8
            .repeat
                rol     dl, 1
                sbb     al, al
                stosb
            .untilcxz
            inc     dl
        .until zero?
        ret
LoadFont endp

; In: AL = a character, BL = its colour, DI = the offset in the double buffer
DrawGlyph proc uses ax bx cx dx si di es
        .if al != ' '
            push    seg DoubleBuffer
            pop     es
            and     ax, 7Fh
            imul    si, ax, 8
            movzx   edx, bl
            imul    edx, 01010101h
            mov     cx, 8
            .repeat
                movzx   bx, Font[si]
                shl     bx, 3
                .if !zero?
                    irp     n, <0, 4>
                    mov     eax, es:[di + n]
                    xor     eax, edx
                    and     eax, dword ptr RowMasks[bx + n]
                    xor     es:[di + n], eax
                    endm
                .endif
                inc     si
                add     di, Pitch
            .untilcxz
        .endif
        ret
DrawGlyph endp

; In: DI = a character's address, DL = the column, DH = the row, BL = the colour,
;     BH = the background's, which may be Transparency
PrintChar proc uses ax cx dx di
        mov     ah, [di]
        movzx   cx, dl
        movzx   dx, dh
        shl     cx, 3
        shl     dx, 3
        call    PixelOffset
        .if bh != Transparency
            mov     al, bh
            mov     cx, 8
            mov     dx, 8
            call    FillBox
        .endif
        mov     al, ah
        call    DrawGlyph
        ret
PrintChar endp

; PrintString prints each character of a string with PrintChar, from left to right.
; In: DI = the string, and the rest as for PrintChar
PrintString proc uses dx di
; BEGIN SOLUTION
        .while byte ptr [di]
            call    PrintChar
            inc     di
            inc     dl
        .endw
; END SOLUTION
        ret
PrintString endp

; In: DI = a string, CX = the x of its middle, DX = the y of its top, BL = the colour
PrintCentred proc uses ax cx si di
        mov     si, di
        .while byte ptr [di]
            sub     cx, 4
            inc     di
        .endw
        call    PixelOffset
        .while byte ptr [si]
            lodsb
            call    DrawGlyph
            add     di, 8
        .endw
        ret
PrintCentred endp

; PrintCentred, on a dark tag that makes it readable over scenery.
PrintLabel proc
        pusha
        mov     si, 4                   ; the tag's width
        .while byte ptr [di]
            add     si, 8
            sub     cx, 4
            inc     di
        .endw
        call    PixelOffset
        sub     di, 2 * Pitch + 2
        mov     cx, si
        mov     dx, 11
        mov     ax, Ink shl 8 + Ink
        call    DrawPanel
        popa
        call    PrintCentred
        ret
PrintLabel endp

; Puts numbers into a string.
; In:  DI = the string, AX = the number for its first #, CX = that for the second
; Out: DI = the result, which lasts until the next call
Format  proc uses ax si
        mov     si, di
        mov     di, offset Formatted
        .while byte ptr [si]
            .if byte ptr [si] == '#'
                call    AppendNumber
                mov     ax, cx
            .else
                push    ax
                mov     al, [si]
                mov     [di], al
                inc     di
                pop     ax
            .endif
            inc     si
        .endw
        mov     byte ptr [di], 0
        mov     di, offset Formatted
        ret
Format  endp

; In:  AX = a number, DI = where its digits go
; Out: DI = just after them
AppendNumber proc uses ax bx dx
        mov     dx, 0
        mov     bx, 10
        div     bx
        .if ax
            call    AppendNumber        ; the digits before the last
        .endif
        add     dl, '0'
        mov     [di], dl
        inc     di
        ret
AppendNumber endp

cseg    ends
        end
