; A calculation under a timer that interrupts 8,000 times a second.
work:   push    es
        push    0
        pop     es
        cli
        push    dword [es:32]
        mov     word [es:32], tick
        mov     [es:34], cs
        mov     al, 34h
        out     43h, al
        mov     al, 149
        out     40h, al
        xor     al, al
        out     40h, al
        sti
        mov     cx, 50000
        xor     bx, bx
.next:  add     bx, cx
        rol     bx, 1
        xor     bx, 77
        loop    .next
        cli
        pop     dword [es:32]
        sti
        pop     es
        mov     ax, bx
        ret
tick:   push    ax
        inc     word [cs:ticks]
        mov     al, 20h
        out     20h, al
        pop     ax
        iret
ticks:  dw      0
