IDEAL
MODEL small
DATASEG
count   dw 1
text    db 'Hello$'
CODESEG
PROC show
        USES ax                         ;! warning: TASM saves nothing here
        mov ax, count                   ;! write `[count]`, or for its address `offset count`
        mov dx, [text]                  ;! error: the operands differ in size
        mov [count], [bx]               ;! both operands are memory
        mov ax, [cuont]                 ;! did you mean `count`?
        inc [bx]                        ;! cannot tell whether this is a byte or a word
        ARG late:word                   ;! must come straight after the `proc` line
        ret
ENDP shwo                               ;! warning: the open procedure is `show`
start:  call show
        jmp @@nowhere                   ;! is not defined
END start
