; No ASSUME, and ENDS with no name.
data segment
value   dw 5
ends
stack segment
        dw 8 dup (0)
ends
code segment
start:  mov ax, data                    ;= B8 10 10
        mov ax, value                   ;= A1 00 00
        call after                      ;= E8 00 00
ends
after:  ret
end start
