; Single pixels in mode 12h, through the bit mask and the latches.
work:   cmp     byte [is_set], 0
        jne     .draw
        inc     byte [is_set]
        mov     ax, 12h
        int     10h
.draw:  push    es
        push    0A000h
        pop     es
        mov     dx, 3CEh
        mov     ax, 0205h
        out     dx, ax
        mov     si, 4000
.pixel: mov     cx, si
        and     cl, 7
        mov     ax, 8008h
        shr     ah, cl
        out     dx, ax
        mov     di, si
        shr     di, 3
        mov     al, [es:di]
        mov     ax, si
        mov     [es:di], al
        dec     si
        jnz     .pixel
        mov     al, [es:7]
        xor     ah, ah
        pop     es
        ret
is_set: db      0
