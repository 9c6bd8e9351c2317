; A call to print in the inner loop.
work:   mov     cx, 200
.next:  mov     dl, cl
        and     dl, 15
        add     dl, "a"
        mov     ah, 2
        int     21h
        loop    .next
        mov     dx, newline
        mov     ah, 9
        int     21h
        xor     ax, ax
        ret
