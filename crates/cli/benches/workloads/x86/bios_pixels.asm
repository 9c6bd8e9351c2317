; A filled square, a pixel at a time through the BIOS.
work:   cmp     byte [is_set], 0
        jne     .draw
        inc     byte [is_set]
        mov     ax, 13h
        int     10h
.draw:  mov     dx, 49
.row:   mov     cx, 49
.pixel: mov     al, cl
        xor     al, dl
        mov     ah, 0Ch
        xor     bx, bx
        int     10h
        dec     cx
        jns     .pixel
        dec     dx
        jns     .row
        mov     ah, 0Dh
        mov     cx, 5
        mov     dx, 9
        int     10h
        xor     ah, ah
        ret
is_set: db      0
