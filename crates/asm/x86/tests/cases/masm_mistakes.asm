.model small
.data
count   db 256                          ;! error: 256 does not fit in a byte
total   dw 0
total   dw 1                            ;! error: `total` is defined twice
text    db 'Hello                       ;! error: this string has no closing quote
plural  db 'the students' marks'        ;! this string has no closing quote
slip    dw 5 dub (0)                    ;! did you mean `dup`?
curly    db ‘a’                          ;! error: this is a curly quote
words   dw 'hello'                      ;! store text with `db`
empty   db                              ;! write `0`, or `?`
zeros   db dup (0)                      ;! needs a count
typo    bd 5                            ;! did you mean `db`?
ax      dw 1                            ;! `ax` is a register, so it cannot be a name
limit   equ 1
limit   equ 2                           ;! error: `limit` is defined twice
extrn shown:near
.code
main proc
        mvo ax, 1                       ;! did you mean `mov`?
        mov ax, totl                    ;! did you mean `total`?
        mov bx, totl
        mov al, typo
        mov al, ffh                     ;! write `0ffh`
        mov ax, 1F                      ;! ends with `h`
        mov count, text                 ;! both operands are memory; move one into a register
        mov ax, bl                      ;! error: the operands differ in size
        mov al, total                   ;! warning: the operands differ in size, so only the low byte
        mov total, al                   ;! error: the operands differ in size
        mov ax, total[1]                ;! warning: an index counts bytes
        mov dx, text                    ;! write `offset`
        mov al, 300                     ;! error: 300 does not fit in a byte
        mov al, offset text             ;! does not fit in a byte
        mov ds, @data                   ;! move it into AX first
        mov ax, data                    ;! warning: `data` is not defined, so it is taken to mean `@data`
        mov ds, es                      ;! go through AX
        mov cs, ax                      ;! CS cannot be set
        mov 5, ax                       ;! the first operand must be a register or memory
        mov ax bx                       ;! put a comma between operands
        mov ax,                         ;! expected a value
        mov ax, [cx]                    ;! only BX, BP, SI and DI
        mov ax, [si + di]               ;! cannot be used together
        mov ax, bx + 1                  ;! only inside the brackets
        mov ax, total * 2               ;! before the program runs
        mov al, text[total]             ;! two addresses cannot be added
        mov ax, 1 / 0                   ;! divides by zero
        mov [bx], 70000                 ;! cannot tell whether
        inc [bx]                        ;! write `byte ptr` or `word ptr`
        mul 10                          ;! move the number into a register
        mul ax, bx                      ;! takes one operand
        push al                         ;! moves a whole word
        shl ax, bl                      ;! a number or CL
        out 378h, al                    ;! the port is DX
        int 21 h                        ;! straight after the digits
        int 21                          ;! warning: 21 is decimal, so this is interrupt 15h
        mov dl, '10'                    ;! error: 2 characters do not fit in a byte
        mov ax, ip                      ;! IP cannot be named
        jz total                        ;! only go to a label
        // a comment                    ;! a comment starts with `;`
again   mov ax, 1                       ;! a label needs a colon
        jmp again
        jmp @f                          ;! `@F` needs a label `@@:` further down
        call twice                      ;! it is a macro
top:    db 138 dup (?)
        loop top                        ;! error: this loop is 12 bytes too far
        .if ax                          ;! this `.if` has no `.endif`
main endp
shown proc                              ;! take it out of the EXTRN line
shown endp
twice macro
here:   nop                             ;! make it local to the macro
endm
        twice
        twice
        endif                           ;! has no `if` before it
end main
