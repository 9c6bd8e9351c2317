; An interpreter for a tiny language, which dispatches through a table.
work:   mov     cx, 2000
        xor     dx, dx
restart:
        mov     si, script
fetch:  lodsb
        mov     bl, al
        xor     bh, bh
        shl     bx, 1
        jmp     [table+bx]
plus:   add     dx, cx
        jmp     fetch
turn:   rol     dx, 1
        jmp     fetch
flip:   xor     dx, 5A5Ah
        jmp     fetch
swap:   xchg    dl, dh
        jmp     fetch
minus:  sub     dx, si
        jmp     fetch
done:   loop    restart
        mov     ax, dx
        ret
table:  dw      plus, turn, flip, swap, minus, done
script: db      0, 1, 2, 0, 3, 4, 1, 1, 0, 2, 4, 3, 0, 1, 3, 5
