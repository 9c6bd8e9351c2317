; Short strings: measured, copied, compared and changed to capitals.
work:   mov     bp, 1000
        xor     dx, dx
        cld
.again: mov     di, text
        mov     cx, 0FFFFh
        xor     al, al
        repne   scasb
        not     cx
        add     dx, cx
        push    cx
        mov     si, text
        mov     di, copy
        rep     movsb
        pop     cx
        mov     si, text
        mov     di, copy
        repe    cmpsb
        add     dx, si
        mov     si, copy
        mov     di, si
.letter:
        lodsb
        cmp     al, "a"
        jb      .keep
        sub     al, 32
.keep:  stosb
        test    al, al
        jnz     .letter
        dec     bp
        jnz     .again
        mov     ax, dx
        ret
text:   db      "the quick brown fox jumps over it", 0
copy:   times   40 db 0
