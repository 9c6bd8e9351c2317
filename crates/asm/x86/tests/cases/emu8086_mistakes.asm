#make_com#
#AX=12G4#                               ;! needs a hexadecimal number
#make_exee#                             ;! did you mean `make_exe`?
org 100h
        mov dx, message                 ;! for its address, write `offset`
        mov [100h], [200h]              ;! both operands are memory
        mov word ptr flag, al           ;! error: the operands differ in size
        mov al, 256                     ;! does not fit in a byte
        mov ds, 0b800h                  ;! move it into AX first
        je call done                    ;! unexpected `done`
        goto done                       ;! write `jmp`
        prnt 'hello'                    ;! `prnt` is not an instruction or a macro
done:   ret
message db 'Hello$'
flag    db 1 0                          ;! put a comma between
lights  dw 0011 1100b                   ;! group its digits with `_`
