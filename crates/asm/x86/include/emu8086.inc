; The macros that programs written for emu8086 expect from `include emu8086.inc`.
; Each keeps every register, except for a result that it names.
;
; A procedure exists only where its DEFINE_ macro is used, which is usually just before END.

; Prints one character.
PUTC macro character
        push    ax
        push    dx
        mov     dl, character
        mov     ah, 02h
        int     21h
        pop     dx
        pop     ax
endm

; Prints a string that is written in the line: PRINT 'Hello'
PRINT macro string
        local   text, after, next, done
        jmp     after
text    db      string, 0
after:  pushf
        push    si
        mov     si, offset text
next:   cmp     byte ptr cs:[si], 0
        je      done
        PUTC    cs:[si]
        inc     si
        jmp     next
done:   pop     si
        popf
endm

; The same, and then starts a new line.
PRINTN macro string
        ifnb    <string>
        PRINT   <string>
        endif
        PUTC    13
        PUTC    10
endm

GOTOXY macro column, row
        push    ax
        push    bx
        push    dx
        mov     ah, 02h
        mov     dh, row
        mov     dl, column
        mov     bh, 0
        int     10h
        pop     dx
        pop     bx
        pop     ax
endm

; The high byte is the cursor's top scan line, and the low byte its bottom one.
SET_CURSOR_SHAPE macro shape
        push    ax
        push    cx
        mov     ah, 01h
        mov     cx, shape
        int     10h
        pop     cx
        pop     ax
endm

CURSORON macro
        SET_CURSOR_SHAPE 0607h
endm

CURSOROFF macro
        SET_CURSOR_SHAPE 2000h
endm

; Each DEFINE_ macro starts with a jump over its procedure, so that it can stand anywhere.

; SCAN_NUM reads a signed decimal number, up to Enter, into CX.
; Keys that cannot be part of a 16-bit number are ignored.
DEFINE_SCAN_NUM macro
        local   after, key, digit, erase, erase_sign, echo_key, finish, done
        jmp     after
SCAN_NUM proc near
        push    ax
        push    bx
        push    dx
        push    si
        push    di
        xor     cx, cx
        xor     si, si                  ; 1 once a minus sign has been typed
        xor     di, di                  ; how many digits have been typed
key:    mov     ah, 08h
        int     21h
        mov     bl, al
        cmp     bl, 13
        je      finish
        cmp     bl, 8
        je      erase
        cmp     bl, '-'
        jne     digit
        mov     ax, si
        or      ax, di
        jnz     key
        inc     si
        jmp     echo_key
digit:  sub     al, '0'
        cmp     al, 9
        ja      key
        cbw
        push    ax
        mov     ax, 10
        mul     cx
        pop     dx
        jc      key
        add     ax, dx
        jc      key
        mov     cx, ax
        inc     di
echo_key:
        PUTC    bl
        jmp     key
erase:  test    di, di
        jz      erase_sign
        dec     di
        mov     ax, cx
        xor     dx, dx
        mov     cx, 10
        div     cx
        mov     cx, ax
        PRINT   <8, ' '>
        jmp     echo_key
erase_sign:
        test    si, si
        jz      key
        dec     si
        PRINT   <8, ' '>
        jmp     echo_key
finish: PUTC    13
        test    si, si
        jz      done
        neg     cx
done:   pop     di
        pop     si
        pop     dx
        pop     bx
        pop     ax
        ret
SCAN_NUM endp
after:
endm

; PRINT_NUM prints AX as a signed number. It needs DEFINE_PRINT_NUM_UNS too.
DEFINE_PRINT_NUM macro
        local   after, magnitude
        jmp     after
PRINT_NUM proc near
        push    ax
        test    ax, ax
        jns     magnitude
        PUTC    '-'
        neg     ax
magnitude:
        call    PRINT_NUM_UNS
        pop     ax
        ret
PRINT_NUM endp
after:
endm

; PRINT_NUM_UNS prints AX as an unsigned number.
DEFINE_PRINT_NUM_UNS macro
        local   after, last
        jmp     after
PRINT_NUM_UNS proc near
        push    ax
        push    bx
        push    dx
        xor     dx, dx
        mov     bx, 10
        div     bx
        test    ax, ax
        jz      last
        call    PRINT_NUM_UNS           ; the digits before the last
last:   add     dl, '0'
        PUTC    dl
        pop     dx
        pop     bx
        pop     ax
        ret
PRINT_NUM_UNS endp
after:
endm

; PRINT_STRING prints the string at DS:SI, which ends with a zero.
DEFINE_PRINT_STRING macro
        local   after, next, done
        jmp     after
PRINT_STRING proc near
        push    si
next:   cmp     byte ptr [si], 0
        je      done
        PUTC    [si]
        inc     si
        jmp     next
done:   pop     si
        ret
PRINT_STRING endp
after:
endm

; PTHIS prints the string that follows its CALL, and returns to just after the string's zero.
DEFINE_PTHIS macro
        local   after, next, done
        jmp     after
PTHIS proc near
        push    bp
        mov     bp, sp
        xchg    si, [bp + 2]            ; the return address
next:   inc     si
        cmp     byte ptr cs:[si - 1], 0
        je      done
        PUTC    cs:[si - 1]
        jmp     next
done:   xchg    si, [bp + 2]
        pop     bp
        ret
PTHIS endp
after:
endm

; GET_STRING reads a line into the DX bytes at DS:DI, and ends it with a zero.
DEFINE_GET_STRING macro
        local   after, key, erase, finish, done
        jmp     after
GET_STRING proc near
        push    ax
        push    bx
        push    dx
        xor     bx, bx                  ; how many characters have been typed
        sub     dx, 1                   ; the zero needs a byte
        jc      done
key:    mov     ah, 08h
        int     21h
        cmp     al, 13
        je      finish
        cmp     al, 8
        je      erase
        cmp     bx, dx
        jae     key
        mov     [di + bx], al
        inc     bx
        PUTC    al
        jmp     key
erase:  test    bx, bx
        jz      key
        dec     bx
        PRINT   <8, ' ', 8>
        jmp     key
finish: mov     byte ptr [di + bx], 0
done:   pop     dx
        pop     bx
        pop     ax
        ret
GET_STRING endp
after:
endm

; CLEAR_SCREEN blanks the screen, and puts the cursor at its top left.
DEFINE_CLEAR_SCREEN macro
        local   after
        jmp     after
CLEAR_SCREEN proc near
        push    ax
        push    bx
        push    cx
        push    dx
        mov     ax, 0600h               ; scroll every line away
        mov     bh, 07h                 ; grey on black
        xor     cx, cx
        mov     dx, 24 * 256 + 79
        int     10h
        GOTOXY  0, 0
        pop     dx
        pop     cx
        pop     bx
        pop     ax
        ret
CLEAR_SCREEN endp
after:
endm
