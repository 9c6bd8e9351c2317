; Keywords that students use as names.
title Segment example (it's only a title)
.model small
.data
str     db 1
name    db 2
size    dw 3
length  db 4
c       db 5
año     db 6
.code
add proc
loop:   mov al, name                    ;= A0 01 00
        mov bx, size                    ;= 8B 1E 02 00
        mov al, length[si]              ;= 8A 84 04 00
        add al, año                     ;= 02 06 06 00
        loop loop                       ;= E2 EF
        jmp end                         ;= EB 00
end:    call add                        ;= E8 EA FF
else:   jmp else                        ;= EB FE
        org 20h
endp add
end add
