segment code
..start: jmp next                       ;= E9 00 00
next:   jmp short next                  ;= EB FE
        add bx, 1                       ;= 81 C3 01 00
        add bx, byte 1                  ;= 83 C3 01
        mov ax, [count wrt code]        ;= A1 14 00
        mov ax, [count]                 ;= A1 04 00
        nop
        nop
segment data
count   dw 0
