; A sum of square roots on the x87.
work:   finit
        fldz
        mov     word [count], 2000
.next:  fild    word [count]
        fmul    dword [half]
        fsqrt
        faddp   st1, st0
        dec     word [count]
        jnz     .next
        fistp   dword [answer]
        mov     ax, [answer]
        ret
count:  dw      0
half:   dd      0.5
answer: dd      0
