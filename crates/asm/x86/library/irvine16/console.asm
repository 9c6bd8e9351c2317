; Irvine16: characters and strings at the console.

        .model  small
        .386
        public  Clrscr, Crlf, GetCommandTail, GetMaxXY, Gotoxy, ReadChar, ReadString
        public  SetTextColor, WaitMsg, WriteChar, WriteString, write_literal

BACKSPACE       equ     8
LINE_FEED       equ     10
RETURN          equ     13
GREY_ON_BLACK   equ     07h

        .code
; Kept beside the code, so that DS may point anywhere.
colour  db      GREY_ON_BLACK

; In: AL = background * 16 + foreground, for the text that follows
SetTextColor proc
        mov     cs:colour, al
        ret
SetTextColor endp

; In: AL = the character
WriteChar proc
        pushf
        pusha
        mov     dl, al
        mov     bl, cs:colour
        cmp     bl, GREY_ON_BLACK
        je      print
        cmp     dl, ' '
        jb      print
        mov     ax, 0900h + ' '         ; DOS prints in the colour that is already there
        mov     bh, 0
        mov     cx, 1
        int     10h
print:  mov     ah, 02h
        int     21h
        popa
        popf
        ret
WriteChar endp

; In: DS:DX = a string that ends with a zero
WriteString proc
        pusha
        mov     si, dx
next:   mov     al, [si]
        test    al, al
        jz      done
        call    WriteChar
        inc     si
        jmp     next
done:   popa
        ret
WriteString endp

; Prints the string that follows its CALL, and returns to just after the string's zero.
write_literal proc
        pushf
        pusha
        mov     bp, sp
        mov     si, [bp + 18]           ; the return address
next:   mov     al, cs:[si]
        inc     si
        test    al, al
        jz      done
        call    WriteChar
        jmp     next
done:   mov     [bp + 18], si
        popa
        popf
        ret
write_literal endp

Crlf    proc
        call    write_literal
        db      RETURN, LINE_FEED, 0
        ret
Crlf    endp

; Waits for a key, and does not show it.
; Out: AL = its character, AH = its scan code
ReadChar proc
        mov     ah, 10h
        int     16h
        ret
ReadChar endp

; Reads a line, and ends it with a zero. What does not fit is ignored, and Enter is not shown.
; In:  DS:DX = the buffer, CX = its size
; Out: AX = the line's length
ReadString proc uses bx cx si
        mov     si, dx
        xor     bx, bx                  ; the length so far
        sub     cx, 1                   ; the zero needs a byte
        jc      done
key:    call    ReadChar
        cmp     al, RETURN
        je      finish
        cmp     al, BACKSPACE
        je      erase
        cmp     bx, cx
        jae     key
        mov     [si + bx], al
        inc     bx
        call    WriteChar
        jmp     key
erase:  test    bx, bx
        jz      key
        dec     bx
        call    write_literal
        db      BACKSPACE, ' ', BACKSPACE, 0
        jmp     key
finish: mov     byte ptr [si + bx], 0
done:   mov     ax, bx
        ret
ReadString endp

WaitMsg proc uses ax
        call    write_literal
        db      'Press any key to continue...', 0
        call    ReadChar
        ret
WaitMsg endp

; In: DL = column, DH = row
Gotoxy  proc uses ax bx
        mov     ah, 02h
        mov     bh, 0
        int     10h
        ret
Gotoxy  endp

; Out: DL = columns, DH = rows
GetMaxXY proc uses es
        push    40h                     ; the BIOS's variables
        pop     es
        mov     dl, es:[4Ah]
        mov     dh, es:[84h]
        inc     dh
        ret
GetMaxXY endp

; Blanks the screen, and puts the cursor at its top left.
Clrscr  proc
        pusha
        call    GetMaxXY
        sub     dx, 0101h               ; the bottom right corner
        xor     cx, cx
        mov     bh, cs:colour
        mov     ax, 0600h               ; scroll every line away
        int     10h
        xor     dx, dx
        call    Gotoxy
        popa
        ret
Clrscr  endp

; Copies the program's arguments, without the spaces before them, and ends them with a zero.
; In:  DS:DX = a buffer of 129 bytes
; Out: CF = 1 if there are none
GetCommandTail proc uses ax bx si di es
        mov     ah, 62h                 ; BX = the program segment prefix
        int     21h
        mov     es, bx
        mov     di, dx
        mov     si, 80h
space:  inc     si
        cmp     byte ptr es:[si], ' '
        je      space
next:   mov     al, es:[si]
        cmp     al, RETURN
        je      finish
        mov     [di], al
        inc     si
        inc     di
        jmp     next
finish: mov     byte ptr [di], 0
        sub     di, dx
        cmp     di, 1
        ret
GetCommandTail endp

        end
