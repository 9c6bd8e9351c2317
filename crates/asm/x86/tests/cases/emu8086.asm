name "demo"
#make_com#
include 'emu8086.inc'
org 100h
        mov ax, [1234h]                 ;= A1 34 12
        mov [200h], ax                  ;= A3 00 02
        mov w.[bx], 1                   ;= C7 07 01 00
        inc [bx]                        ;= FE 07 ;! warning: this has no size
        mov al, value                   ;= A0 00 02
        mov dx, message                 ;= BA 01 02
        mov al, message[1]              ;= A0 02 02
        PUTC 'a'                        ;= 50 52 B2 61 B4 02 CD 21 5A 58
        jmp over:                       ;= EB 00
over:   loop beyond                     ;= E2 02 EB 03 E9 DB 00
        ret
org 200h
value   db 7
message: db 'hi'
beyond:
