; Many small routines, each saving its registers, with variables beside the code.
work:   mov     cx, 5000
        mov     word [total], 0
.next:  call    random
        call    limit
        call    square
        call    add_on
        loop    .next
        mov     ax, [total]
        ret
seed:   dw      1
random: push    dx
        mov     ax, 25173
        mul     word [seed]
        add     ax, 13849
        mov     [seed], ax
        pop     dx
        ret
limit:  push    bx
        push    dx
        pushf
        xor     dx, dx
        mov     bx, 100
        div     bx
        mov     ax, dx
        popf
        pop     dx
        pop     bx
        ret
square: pusha
        mov     bp, sp
        mul     al
        mov     [bp+14], ax
        popa
        ret
total:  dw      0
add_on: add     [total], ax
        ret
