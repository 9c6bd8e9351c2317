; Goes before each workload. It calls `work` ITERS times, and prints a sum of what that leaves in AX.
%define ITERS 200
        org     100h
round:  call    work
        rol     word [sum], 1
        add     [sum], ax
        dec     word [rounds]
        jnz     round
        mov     dx, heading
        mov     ah, 9
        int     21h
        mov     cx, 4
digit:  rol     word [sum], 4
        mov     bx, [sum]
        and     bx, 15
        mov     dl, [digits+bx]
        mov     ah, 2
        int     21h
        loop    digit
        mov     dx, newline
        mov     ah, 9
        int     21h
        mov     ax, 4C00h
        int     21h

rounds: dw      ITERS
sum:    dw      0
heading:
        db      13, 10, "sum $"
newline:
        db      13, 10, "$"
digits: db      "0123456789ABCDEF"
