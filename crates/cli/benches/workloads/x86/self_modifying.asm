; A routine whose operand is patched once before each run of its loop.
work:   mov     dx, 50
        xor     ax, ax
.again: mov     [.patched+1], dx
        mov     cx, 400
.patched:
        add     ax, 1234h
        rol     ax, 1
        loop    .patched
        dec     dx
        jnz     .again
        ret
