bits 16
top:    times 200 nop
        jz top                          ;= 0F 84 34 FF
cpu 8086
        jz top                          ;= 75 03 E9 2F FF
        jmp near next                   ;= E9 00 00
next:   call 0                          ;= E8 29 FE
