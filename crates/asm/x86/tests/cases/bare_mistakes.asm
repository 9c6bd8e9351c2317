mov ax, bl                              ;! the operands differ in size
add 5, ax                               ;! the result goes into the first operand
mov ax, 0FFFFFh                         ;! does not fit in a word
mov [ax], bx                            ;! only BX, BP, SI and DI
div 3                                   ;! move the number into a register
jmp nowhere                             ;! `nowhere` is not defined
