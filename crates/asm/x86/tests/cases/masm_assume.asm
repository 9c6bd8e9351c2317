data segment
count   dw 0
data ends
other segment
distant:
other ends
code segment
        assume cs:code
start:  mov ax, count                   ;! write `assume ds:data`
        lea ax, count
        jmp distant                     ;! in another segment
code ends
        nop                             ;! outside any segment
end start
