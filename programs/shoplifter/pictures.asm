; Reading BMP files, and the palette.

        include shop.inc

DAC_INDEX       equ     3C8h
DAC_DATA        equ     3C9h
UsedColours     equ     2 * SceneryColours

cseg    segment
        assume  cs:cseg, ds:cseg

TilesImg        db      'art\tiles.bmp', 0      ; both are one column of pictures
CharactersImg   db      'art\people.bmp', 0
NotAPicture     db      ': it must be an uncompressed 256-colour BMP of the original size.'
                db      CR, LF, 0

Palette         db      3 * UsedColours dup (?) ; red, green and blue, each from 0 to 63
LitPalette      db      3 * UsedColours dup (?)
IsOpaque        db      NumTiles dup (?)        ; whether all of each tile shows

; Set_Palette gives the video card new colours, starting with colour 0.
; In: BX = a table of red, green and blue, CX = its length in bytes
Set_Palette proc uses ax cx dx si
; BEGIN SOLUTION
        mov     dx, DAC_INDEX
        mov     al, 0
        out     dx, al
        mov     dx, DAC_DATA
        mov     si, bx
        rep outsb
; END SOLUTION
        ret
Set_Palette endp

; LoadBMP reads a picture into TempBuf with ReadFile, and checks it. It must start with "BM", have
; 8 bits to a pixel and no compression, be BP pixels in all, and hold every one of them.
; In:  DX = the file's name, BP = its width times its height
; Out: CF = 1 if it is no such picture
LoadBMP proc uses ax cx si es
; BEGIN SOLUTION
        call    ReadFile
        cmp     cx, sizeof BMPTYPE
        jb      damaged
        cmp     es:[si].BMPTYPE.BFType, 'MB'    ; a word's low byte comes first
        jne     damaged
        cmp     es:[si].BMPTYPE.BIBitCount, 8
        jne     damaged
        cmp     es:[si].BMPTYPE.BICompression, 0
        jne     damaged
        mov     eax, es:[si].BMPTYPE.BIWidth
        imul    eax, es:[si].BMPTYPE.BIHeight
        jo      damaged
        movzx   ebp, bp
        cmp     eax, ebp
        jne     damaged
        add     eax, es:[si].BMPTYPE.BFOffBits
        jc      damaged
        movzx   ecx, cx
        cmp     ecx, eax                ; sets CF if the file ends too soon
        ret
damaged:
        stc
; END SOLUTION
        ret
LoadBMP endp

; StoreBMP copies out the pixels of the picture in TempBuf, top row first. A BMP file has its bottom
; row first. The width is always a multiple of 4, so the rows have no padding.
; In: ES:DI = where to put them, BP = how many there are
StoreBMP proc uses ax bx cx dx si di ds
; BEGIN SOLUTION
        mov     ax, seg TempBuf
        mov     ds, ax
        mov     bx, offset TempBuf
        mov     ax, word ptr [bx].BMPTYPE.BIWidth
        mov     dx, word ptr [bx].BMPTYPE.BIHeight
        add     bx, word ptr [bx].BMPTYPE.BFOffBits
        add     bx, bp
        .repeat
            sub     bx, ax
            mov     si, bx
            mov     cx, ax
            shr     cx, 2
            rep movsd
            dec     dx
        .until zero?
; END SOLUTION
        ret
StoreBMP endp

; Loads a picture and makes its mask, or ends the program with a message.
; In: DX = the file's name, CX = its width, BP = its width times its height, ES:DI = where it goes
LoadPicture proc uses ax cx si di
        mov     si, offset NotAPicture
        call    LoadBMP
        jc      RejectFile
        mov     ax, seg TempBuf
        mov     fs, ax
        movzx   ecx, cx
        cmp     ecx, dword ptr fs:TempBuf[BMPTYPE.BIWidth]
        jne     RejectFile
        call    StoreBMP
        mov     cx, bp
        .repeat
            cmp     byte ptr es:[di], Transparency
            setne   al
            neg     al
            mov     es:[di + MaskOffset], al
            inc     di
        .untilcxz
        ret
LoadPicture endp

; Fills TileArray and IsOpaque. The tiles' palette is the whole game's.
LoadTiles proc uses ax bx cx dx di bp es
        mov     ax, seg TileArray
        mov     es, ax
        mov     di, offset TileArray
        mov     dx, offset TilesImg
        mov     cx, TileSize
        mov     bp, NumTiles * TileBytes
        call    LoadPicture
        call    ReadPalette
        add     di, MaskOffset
        mov     bx, 0
        .repeat
            mov     al, 0FFh
            mov     cx, TileBytes
            repe scasb
            sete    IsOpaque[bx]
            add     di, cx
            inc     bx
        .until bx == NumTiles
        ret
LoadTiles endp

LoadCharacters proc uses ax cx dx di bp es
        mov     ax, seg CharacterArray
        mov     es, ax
        mov     di, offset CharacterArray
        mov     dx, offset CharactersImg
        mov     cx, TileSize
        mov     bp, NumChars * CharBytes
        call    LoadPicture
        ret
LoadCharacters endp

; Loads the heading that DrawTitle draws.
; In: DX = the file's name
LoadTitle proc uses ax cx di bp es
        mov     ax, seg TitleImage
        mov     es, ax
        mov     di, offset TitleImage
        mov     cx, TitleWidth
        mov     bp, TitleWidth * TitleHeight
        call    LoadPicture
        ret
LoadTitle endp

; Fills Palette from the picture in TempBuf, which has a byte each of blue, green, red and nothing.
; In: DX = the file's name
ReadPalette proc uses ax si di es
        mov     ax, seg TempBuf
        mov     es, ax
        mov     si, offset NotAPicture
        mov     eax, dword ptr es:TempBuf[BMPTYPE.BISize]
        add     eax, BMPTYPE.BISize + 4 * UsedColours
        jc      RejectFile
        cmp     eax, dword ptr es:TempBuf[BMPTYPE.BFOffBits]
        ja      RejectFile
        mov     si, ax
        mov     di, sizeof Palette
        .repeat
            sub     si, 4
            mov     eax, dword ptr es:TempBuf[si]
            shr     eax, 2              ; the card takes six bits of each eight
            and     eax, 3F3F3Fh
            mov     Palette[di - 1], al
            mov     Palette[di - 2], ah
            shr     eax, 16
            mov     Palette[di - 3], al
            sub     di, 3
        .until zero?
        ret
ReadPalette endp

; Dims or tints the scenery and the people, without redrawing a pixel.
; In: DX = the strengths of red, green and blue, a hex digit each, F being full
SetLighting proc uses ax bx cx
        mov     bx, 0
        .repeat
            irp     digit, <8, 4, 0>
            mov     ax, dx
            shr     ax, digit
            and     al, 0Fh
            inc     al
            mul     Palette[bx]
            shr     ax, 4
            mov     LitPalette[bx], al
            mov     al, Palette[bx + 3 * SceneryColours]
            mov     LitPalette[bx + 3 * SceneryColours], al
            inc     bx
            endm
        .until bx == 3 * SceneryColours
        mov     bx, offset LitPalette
        mov     cx, sizeof LitPalette
        call    Set_Palette
        ret
SetLighting endp

cseg    ends
        end
