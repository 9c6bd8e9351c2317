; Long numbers: Fibonacci in binary with ADC, and a counter in decimal with DAA.
work:   mov     word [first], 1
        mov     dx, 100
.again: mov     si, first
        mov     di, second
        call    add_long
        xchg    si, di
        call    add_long
        mov     bx, decimal
        mov     cx, 16
        stc
.digit: mov     al, [bx]
        adc     al, 37h
        daa
        mov     [bx], al
        inc     bx
        loop    .digit
        dec     dx
        jnz     .again
        mov     ax, [first+20]
        add     ax, [decimal]
        ret
add_long:
        mov     cx, 64
        xor     bx, bx
.word:  mov     ax, [si+bx]
        adc     [di+bx], ax
        inc     bx
        inc     bx
        loop    .word
        ret
first:  times   64 dw 0
second: times   64 dw 0
decimal:
        times   16 db 0
